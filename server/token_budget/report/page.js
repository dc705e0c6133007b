// In VS Code a click asks the extension to open the place. In a browser, the link leads to the file.
function passClicksTo(editor) {
  document.documentElement.classList.add("editor");
  for (const id of ["optimize", "trim"]) {
    document.getElementById(id)?.addEventListener("click", () => editor.postMessage({ [id]: true }));
  }
  for (const link of document.querySelectorAll("a[data-path]")) {
    link.addEventListener("click", (event) => {
      event.preventDefault();
      event.stopPropagation();
      editor.postMessage({ path: link.dataset.path, line: Number(link.dataset.line) });
    });
  }
}

// The page is made anew after each change, and the reader keeps their place in it.
function keepPlace(editor) {
  const saved = editor.getState();
  const state = saved?.title === document.title ? saved : { title: document.title, open: {}, scroll: 0 };
  for (const details of document.querySelectorAll("details")) {
    details.open = state.open[details.dataset.key] ?? details.open;
    details.addEventListener("toggle", () => {
      state.open[details.dataset.key] = details.open;
      editor.setState(state);
    });
  }
  editor.setState(state);
  scrollTo(0, state.scroll);
  addEventListener("scroll", () => editor.setState(Object.assign(state, { scroll: scrollY })));
}

if (typeof acquireVsCodeApi === "function") {
  const editor = acquireVsCodeApi();
  passClicksTo(editor);
  keepPlace(editor);
}
