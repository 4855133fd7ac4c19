// The links to files: the copies of CSV files that the page holds, and a page that has lost its folder.

const bytes = (base64) => Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
const unpacked = (base64) => new Response(new Blob([bytes(base64)]).stream().pipeThrough(new DecompressionStream("gzip")));

const copies = JSON.parse(document.getElementById("copies").textContent);
const fileLinks = [...document.querySelectorAll("a.file")];
const hasCopy = (link) => Object.hasOwn(copies, link.textContent);

// A browser ignores a link's `download` name for a file on disk, and honours it for a copy in memory.
fileLinks.filter(hasCopy).forEach((link) => link.addEventListener("click", async (event) => {
  event.preventDefault();
  const copy = new Blob([await unpacked(copies[link.textContent]).blob()], { type: "text/csv" });
  Object.assign(document.createElement("a"), { href: URL.createObjectURL(copy), download: link.download }).click();
}));

// A page cannot read local files, but it learns whether one loads. Preloading a script does not run it.
const loads = (element) => new Promise((resolve) => {
  Object.assign(element, { onload: () => resolve(true), onerror: () => resolve(false) });
});
const pictureLoads = (src) => loads(Object.assign(new Image(), { src }));
const fileLoads = (href) => loads(document.head.appendChild(Object.assign(document.createElement("link"), { rel: "preload", as: "script", href })));

// Any one file of a study shows that the folder is there.
async function hasItsFolder() {
  const pictures = [...document.querySelectorAll("[data-probe]")].map((picture) => picture.dataset.probe);
  const files = new Set(fileLinks.filter((link) => link.textContent.includes("/")).map((link) => link.href));
  for (const [paths, test] of [[pictures.slice(0, 1), pictureLoads], [pictures, pictureLoads], [[...files], fileLoads]]) {
    if ((await Promise.all(paths.map(test))).includes(true)) return true;
  }
  // Without pictures, a failure counts only if this browser can preload a file that exists: the page itself.
  return pictures.length === 0 && (files.size === 0 || !(await fileLoads(location.href)));
}

hasItsFolder().then((found) => {
  if (found) return;
  fileLinks.filter((link) => !hasCopy(link)).forEach((link) => link.removeAttribute("href"));
  document.getElementById("alone").hidden = false;
});
