/** A picture from the file chooser, a drop or a paste, decoded in the page and sent nowhere. */

/**
 * @typedef {object} UploadOptions
 * @property {HTMLInputElement} chooser
 * @property {HTMLElement} dropHint Has the class `dropping` while a file is held over the page.
 * @property {(picture: ImageBitmap, name: string) => void} onPicture Closes the picture when done.
 * @property {(message: string) => void} onFailure
 */

/**
 * Of two uploads that overlap, only the later one is reported.
 * @param {UploadOptions} options
 * @returns {{ abandon: () => void }} `abandon` forgets an upload that is still being decoded.
 */
export function watchUploads({ chooser, dropHint, onPicture, onFailure }) {
  let latest = 0;

  /** @param {File} file */
  async function receive(file) {
    const turn = ++latest;
    const picture = await decode(file);
    if (turn !== latest) picture?.close();
    else if (picture) onPicture(picture, file.name);
    else onFailure(whyUnreadable(file));
  }

  chooser.addEventListener("change", () => {
    const file = chooser.files?.[0];
    // Otherwise, choosing the same file again would be no change.
    chooser.value = "";
    if (file) receive(file);
  });

  // The whole page takes drops: a near miss would make the browser leave it to show the file.
  document.addEventListener("dragover", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    dropHint.classList.add("dropping");
  });
  document.addEventListener("dragleave", () => dropHint.classList.remove("dropping"));
  document.addEventListener("drop", (event) => {
    dropHint.classList.remove("dropping");
    receiveTransfer(event, event.dataTransfer);
  });
  document.addEventListener("paste", (event) => receiveTransfer(event, event.clipboardData));

  /**
   * @param {Event} event
   * @param {DataTransfer | null} transfer
   */
  function receiveTransfer(event, transfer) {
    const files = [...(transfer?.files ?? [])];
    if (files.length === 0) return;
    event.preventDefault();
    receive(files.find((file) => file.type.startsWith("image/")) ?? files[0]);
  }

  return {
    abandon() {
      latest++;
    },
  };
}

/**
 * Straight from the file's bytes, so that the picture never needs an address.
 * @param {File} file
 */
function decode(file) {
  return createImageBitmap(file).catch(() => null);
}

/** @param {File} file */
function whyUnreadable(file) {
  const cause = file.size === 0 ? "is empty" : "is not a picture that this browser can decode";
  return `“${file.name}” ${cause}. Try a PNG, JPEG, WebP, GIF or BMP file.`;
}
