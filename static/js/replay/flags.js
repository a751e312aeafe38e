/** The controls that flag a case as wrongly labelled. */

import { loadData } from "../data.js";
import { find } from "../dom.js";
import { downloadFlags } from "./flag-file.js";
import { FlagStore, isAbout } from "./flag-store.js";

/** @import { CaseName, Flag } from "./flag-store.js" */
/** @import { Facet, Index } from "./state.js" */

export class Flags {
  #controls = find(".flagging", HTMLElement);
  #button = find("#flag", HTMLButtonElement);
  #note = find("#flag-note", HTMLTextAreaElement);
  #store = new FlagStore(async () => {
    await this.load();
    this.#refresh();
  });
  /** @type {CaseName[][]} For each case. Loaded only once there is a flag. */
  #names = [];
  /** @type {Map<number, Flag>} By position. */
  #placed = new Map();
  /** @type {Map<number, string>} The notes of removed flags, should that have been a slip. */
  #formerNotes = new Map();
  #position = -1;
  #problem = "";
  #isDownloaded = false;

  /**
   * @param {Index} index
   * @param {() => void} onChange
   */
  constructor(index, onChange) {
    this.address = index.flagNames;
    this.onChange = onChange;
    /** @type {Facet} */
    this.facet = { key: "flagged", names: ["no", "yes"], codes: index.ids.map(() => 0) };
    this.#button.onclick = () => (this.#placed.has(this.#position) ? this.#unflag() : this.flag());
    this.#note.oninput = () => this.#set(this.#position, this.#note.value);
    this.#note.onkeydown = (event) => {
      if (event.isComposing || !["Enter", "Escape"].includes(event.key)) return;
      event.preventDefault();
      find("#case-instruction", HTMLElement).focus({ preventScroll: true });
    };
    const download = find("#download-flags", HTMLElement);
    download.onclick = () => {
      downloadFlags(this.#store.flags, download.dataset.file ?? "");
      this.#isDownloaded = true;
    };
    find("#remove-flags", HTMLElement).onclick = () => {
      if (confirm("Remove every flag and its note?")) this.#change(() => []);
    };
    addEventListener("beforeunload", (event) => {
      const isSafe = this.#store.isSaved || this.#isDownloaded || !this.#store.flags.length;
      if (!isSafe) event.preventDefault();
    });
  }

  get needsLoading() {
    return this.#names.length === 0 && this.#store.flags.length > 0;
  }

  async load() {
    if (this.#names.length > 0) return;
    try {
      this.#names = await loadData(this.address);
      this.#problem = "";
    } catch (error) {
      this.#problem = `Flags cannot be shown or set: ${/** @type {Error} */ (error).message}`;
    }
    this.#place();
  }

  /** Flag the case on show, unless it is flagged, and ask for its note. */
  async flag() {
    if (this.#controls.hidden) return;
    const position = this.#position;
    await this.load();
    if (!this.#names[position]) return;
    if (!this.#placed.has(position)) this.#set(position, this.#formerNotes.get(position) ?? "");
    if (position === this.#position) this.#note.focus();
  }

  /**
   * A flag names its case by the screenshot, so a case without one takes none.
   * @param {boolean} namesScreenshot
   */
  offer(namesScreenshot) {
    this.#controls.hidden = !namesScreenshot;
  }

  /** @param {number} position */
  show(position) {
    this.#position = position;
    const flag = this.#placed.get(position);
    this.#button.ariaPressed = `${Boolean(flag)}`;
    this.#note.hidden = !flag;
    if (this.#note.value !== flag?.note) this.#note.value = flag?.note ?? "";
  }

  #unflag() {
    this.#formerNotes.set(this.#position, this.#note.value);
    this.#change((flags) => flags.filter((flag) => !isAbout(flag, this.#names[this.#position])));
  }

  /** @type {(position: number, note: string) => void} */
  #set(position, note) {
    const names = this.#names[position];
    this.#change((flags) => [...flags.filter((flag) => !isAbout(flag, names)), { names, note }]);
  }

  /** @param {(flags: Flag[]) => Flag[]} change */
  #change(change) {
    this.#store.change(change);
    this.#isDownloaded = false;
    this.#refresh();
  }

  #refresh() {
    this.#place();
    this.show(this.#position);
    this.onChange();
  }

  #place() {
    const { flags, isSaved } = this.#store;
    /** @type {Map<string, Flag[]>} */
    const byWording = new Map();
    for (const flag of flags) {
      for (const [, , wording] of flag.names) {
        byWording.set(wording, [...(byWording.get(wording) ?? []), flag]);
      }
    }
    this.#placed.clear();
    this.#names.forEach((names, position) => {
      const alike = names.flatMap(([, , wording]) => byWording.get(wording) ?? []);
      const flag = alike.find((each) => isAbout(each, names));
      if (flag) this.#placed.set(position, flag);
      this.facet.codes[position] = flag ? 1 : 0;
    });
    const elsewhere = flags.length - new Set(this.#placed.values()).size;
    const said = [
      `${flags.length.toLocaleString("en")} flagged`,
      elsewhere ? `, ${elsewhere.toLocaleString("en")} of them not in this report.` : ".",
      isSaved ? "" : " This browser does not store them: download them before you leave.",
    ];
    find("#flag-count", HTMLElement).textContent = this.#problem || said.join("");
    find("#flags", HTMLElement).hidden = flags.length === 0 && !this.#problem;
  }
}
