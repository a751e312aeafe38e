/** Buttons that copy their `data-copy` text. */

const NOTICE_MS = 2000;

export function enableCopyButtons() {
  for (const button of document.querySelectorAll("button[data-copy]")) {
    const label = button.textContent;
    button.ariaLive = "polite";
    button.addEventListener("click", async () => {
      try {
        await navigator.clipboard.writeText(button.getAttribute("data-copy") ?? "");
        button.textContent = "Copied";
      } catch {
        button.textContent = "This browser does not allow copying here";
      }
      setTimeout(() => button.replaceChildren(label), NOTICE_MS);
    });
  }
}
