// Files go up one by one, each with its path in the folder that was chosen. A box marked
// data-uploads shows the progress, and names the field that is to have the new data, if any.
(() => {
  const { t, element } = gridsift;
  const CLUTTER = /(^|\/)(\.|~\$|__MACOSX\/)/;
  let busy = false;

  function send(method, address, file, onProgress) {
    return new Promise((resolve, reject) => {
      const request = new XMLHttpRequest();
      request.open(method, address);
      request.responseType = "json";
      request.upload.onprogress = ({ loaded }) => onProgress?.(loaded);
      request.onloadend = () => {
        if (request.status === 200) return resolve(request.response);
        const name = file?.name ?? "";
        reject(request.response?.error ?? t("{name} could not be copied. Is it open in another program, or has the workbench been closed?", { name }));
      };
      request.send(file);
    });
  }

  async function upload(files, { kind, limit }, bar) {
    const id = [...crypto.getRandomValues(new Uint8Array(8))].map((n) => n.toString(16).padStart(2, "0")).join("");
    const address = `/uploads/${kind}/${id}`;
    const large = files.find(([, file]) => file.size > Number(limit));
    if (large) throw t("{name} is larger than the limit of {limit} bytes.", { name: large[0], limit: gridsift.whole(Number(limit)) });
    if (!files.length) throw t("There is no file in it.");
    bar.max = files.reduce((sum, [, file]) => sum + file.size, 1);
    let sent = 0;
    for (const [name, file] of files) {
      await send("PUT", `${address}?${new URLSearchParams({ name })}`, file, (n) => (bar.value = sent + n));
      sent += file.size;
    }
    bar.removeAttribute("value");
    return (await send("POST", address)).id;
  }

  function show(box, id) {
    const field = box.dataset.uploads;
    if (!field) return location.assign(`/data/${id}`);
    gridsift.live.forgetReading();
    gridsift.live.mirror();
    const address = new URL(location);
    address.searchParams.set(field, id);
    location.replace(address);
  }

  async function bring(input, listed) {
    if (busy) return;
    const [box, bar] = [input.closest("[data-uploads]"), element("progress")];
    box.querySelector(".error")?.remove();
    box.append(bar);
    busy = true;
    try {
      const files = (await listed).filter(([name]) => !CLUTTER.test(name));
      show(box, await upload(files, input.dataset, bar));
    } catch (message) {
      bar.replaceWith(Object.assign(element("p", "error", String(message)), { role: "alert" }));
    }
    busy = false;
    input.value = "";
  }

  // What was dropped, with all that is in its folders.
  async function unpacked(entries) {
    const files = [];
    for (const entry of entries) {
      if (entry.isFile) files.push([entry.fullPath.slice(1), await new Promise((...ends) => entry.file(...ends))]);
      for (let reader = entry.createReader?.(), some; reader; ) {
        some = await new Promise((...ends) => reader.readEntries(...ends));
        if (!some.length) break;
        files.push(...(await unpacked(some)));
      }
    }
    return files;
  }

  addEventListener("change", ({ target }) => {
    if (target.type !== "file" || !target.files.length) return;
    bring(target, [...target.files].map((file) => [file.webkitRelativePath || file.name, file]));
  });
  // A file that misses its card would replace the page, or be downloaded.
  for (const type of ["dragover", "drop"]) {
    addEventListener(type, (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
  }
  for (const card of document.querySelectorAll(".card")) {
    card.ondragover = (event) => (event.preventDefault(), card.classList.add("over"));
    card.ondragleave = () => card.classList.remove("over");
    card.ondrop = (event) => {
      event.preventDefault();
      card.classList.remove("over");
      const entries = [...event.dataTransfer.items].map((item) => item.webkitGetAsEntry()).filter(Boolean);
      bring(card.querySelector("input"), unpacked(entries));
    };
  }
})();
