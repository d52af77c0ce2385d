"use strict";
// What all reports share. Users' text enters the page only through `element`, as text.
const gridsift = {
  trees: {},
  // The template was translated when the page was made.
  t: (template, values) => template.replace(/\{(\w+)\}/g, (_, name) => values[name]),
  data: (id) => JSON.parse(document.getElementById(id).textContent),
  // Both round a tie to the even digit, as Python does for the rest of the page.
  whole: (n) => (n % 2 === 0.5 ? Math.floor(n) : Math.round(n)).toLocaleString("en-US"),

  percent(share) {
    if (share === null) return "—";
    if (share > 0 && share < 0.001) return "<0.1%";
    const points = share < 1 ? Math.min(100 * share, 99.9) : 100;
    return `${(points % 1 === 0.25 ? points - 0.01 : points).toFixed(1)}%`;
  },

  element(tag, className, ...children) {
    const element = document.createElement(tag);
    if (className) element.className = className;
    element.append(...children);
    return element;
  },

  chip(name, color) {
    const chip = gridsift.element("span", "chip", name);
    chip.style.setProperty("--c", color);
    return chip;
  },
};

// Within another page, the report's own bar is a lesser one.
document.documentElement.classList.toggle("embedded", top !== self);

// In a notebook's frame, a plain link to "#id" would load the notebook itself.
gridsift.framed = location.protocol === "about:";
addEventListener("click", (event) => {
  const link = event.target.closest('a[href^="#"]');
  const target = link && document.getElementById(link.getAttribute("href").slice(1));
  if (!target || !gridsift.framed) return;
  event.preventDefault();
  target.scrollIntoView();
});
