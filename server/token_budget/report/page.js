// In VS Code a click asks the extension to open the place. In a browser, the link leads to the file.
if (typeof acquireVsCodeApi === "function") {
  const editor = acquireVsCodeApi();
  for (const link of document.querySelectorAll("a[data-path]")) {
    link.addEventListener("click", (event) => {
      event.preventDefault();
      event.stopPropagation();
      editor.postMessage({ path: link.dataset.path, line: Number(link.dataset.line) });
    });
  }
}
