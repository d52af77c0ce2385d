// The server makes every page. This keeps a form's entries in the address, so that Reload and Back
// lose none, and fetches the page again while work goes on or when an entry changes it.
gridsift.live = (() => {
  const $ = (id) => document.getElementById(id);
  const form = document.querySelector("form[data-mirror]");
  const [POLL_MS, TYPING_MS, LIST_MS] = [400, 700, 1500];
  const regions = (page) => [...page.querySelectorAll("[data-live]")];
  const served = new Map(regions(document).map((region) => [region.id, region.innerHTML]));
  let [timer, leaving, composing] = [null, false, false];

  function mirror() {
    const entries = [...new FormData(form)].filter(([name, value]) => value && name !== "text");
    history.replaceState(null, "", `?${new URLSearchParams(entries)}`);
  }

  // What settled the reading of one file says nothing of the next.
  function forgetReading() {
    for (const field of form.querySelectorAll("[name=sheet], [name=encoding], [name=failed], [name^='column:']")) field.value = "";
  }

  function swap(page) {
    const [focused, across] = [document.activeElement, $("sheet-view")?.scrollLeft];
    const unfolded = [...document.querySelectorAll("details[id][open]")].map(({ id }) => id);
    for (const region of regions(page)) {
      if (served.get(region.id) === region.innerHTML) continue;
      served.set(region.id, region.innerHTML);
      $(region.id).replaceChildren(...region.childNodes);
    }
    for (const id of unfolded) $(id)?.setAttribute("open", "");
    if (across && $("sheet-view")) $("sheet-view").scrollLeft = across;
    const again = !focused.isConnected && $(focused.id);
    if (again) again.focus();
    if (again?.selectionStart != null) again.setSelectionRange(focused.selectionStart, focused.selectionEnd);
  }

  async function refresh(onlyProgress) {
    const asked = location.href;
    const response = await fetch(asked).catch(() => null);
    const page = new DOMParser().parseFromString(await response?.text().catch(() => "") ?? "", "text/html");
    if (leaving) return;
    // It was answered for older entries, or would break off a word that is being typed in Chinese.
    if (asked !== location.href || composing) return later(POLL_MS);
    if (!response) return say(gridsift.t("The workbench does not answer. Start gridsift app again."));
    const progress = page.getElementById("progress");
    if (response.redirected) return location.replace(response.url);
    if (onlyProgress && progress && $("progress")) follow(progress);
    else if (served.size && response.ok) swap(page);
    else return location.reload();
    watch();
  }

  function watch() {
    if ($("progress")) later(POLL_MS, true);
    else if (document.querySelector("[data-running]")) later(LIST_MS);
  }

  // The bar itself stays, or its movement would begin anew each time.
  function follow(progress) {
    const [bar, next] = [$("progress"), progress].map((each) => each.querySelector("progress"));
    if (bar.outerHTML !== next.outerHTML || $("progress").children.length !== progress.children.length) {
      $("progress").replaceChildren(...progress.childNodes);
    } else $("progress").firstElementChild.replaceWith(progress.firstElementChild);
  }

  function later(ms, onlyProgress = false) {
    clearTimeout(timer);
    timer = setTimeout(refresh, ms, onlyProgress);
  }

  function say(message) {
    const said = gridsift.element("p", "error", message);
    $("cancel")?.parentElement.remove(); // it promises that the run goes on
    if ($("progress")) $("progress").replaceChildren(said);
    else document.querySelector("main").prepend(said);
  }

  // The rules are too long for an address, so the browser keeps their draft.
  function keepDraft(text) {
    const key = `gridsift ${text.dataset.draft}`;
    const number = () => {
      $("line-numbers").textContent = text.value.split("\n").map((_, j) => j + 1).join("\n");
    };
    text.value = localStorage.getItem(key) ?? text.value;
    number();
    text.addEventListener("input", () => (number(), localStorage.setItem(key, text.value)));
    $("discard").onclick = () => ((text.value = text.defaultValue), number(), localStorage.removeItem(key));
    text.addEventListener("scroll", () => ($("line-numbers").scrollTop = text.scrollTop));
  }

  form?.addEventListener("input", ({ target }) => {
    if (target.type === "file" || target.id === "text") return;
    if (target.id === "data") forgetReading();
    mirror();
    if ("refresh" in target.dataset) later(target.tagName === "SELECT" ? 0 : TYPING_MS);
  });
  // Enter in a field that only changes the preview must not start a run.
  form?.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.isComposing || !event.target.matches("input[data-refresh]")) return;
    event.preventDefault();
    later(0);
  });
  // The second half of a double click may fall on the next page, and on another button.
  addEventListener("click", (event) => event.detail > 1 && event.target.closest("a, button") && event.preventDefault());
  addEventListener("compositionstart", () => (composing = true));
  addEventListener("compositionend", () => (composing = false));
  addEventListener("submit", () => (leaving = true));
  addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
  addEventListener("click", async ({ target }) => {
    if (!target.matches("[data-copy]")) return;
    await navigator.clipboard.writeText(target.previousElementSibling.textContent);
    target.textContent = gridsift.t("Copied");
  });

  const address = new URL(location);
  if (address.searchParams.has("token")) {
    address.searchParams.delete("token"); // the cookie has it now
    history.replaceState(null, "", address);
  }
  if ($("text")) keepDraft($("text"));
  watch();
  (document.querySelector("[aria-invalid]") ?? $("error"))?.focus();
  $("error")?.scrollIntoView({ block: "nearest" });
  return { mirror, forgetReading };
})();
