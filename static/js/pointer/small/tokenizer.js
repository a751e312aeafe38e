/** BERT's uncased WordPiece, as the `tokenizers` library runs it from `tokenizer.json`. */

import { MOST_TOKENS } from "./words.js";

const SPECIAL = /(\[(?:PAD|UNK|CLS|SEP|MASK)\])/;
const INVISIBLE = /(?![\t\n\r])[\p{Cc}\p{Cf}\p{Co}\ufffd]/gu;
const IDEOGRAPH =
  /[\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\u{20000}-\u{2a6df}\u{2a700}-\u{2b81f}\u{2b920}-\u{2ceaf}\u{2f800}-\u{2fa1f}]/gu;
const PUNCTUATION = /[\p{P}$+<=>^`|~]/gu;
const LONGEST_WORD = 100;

/**
 * @param {{ model: { vocab: Record<string, number> } }} description
 * @returns {(text: string) => number[]}
 */
export function createTokenizer({ model: { vocab } }) {
  /** @param {string} word */
  function piecesOf(word) {
    const letters = [...word];
    if (letters.length > LONGEST_WORD) return ["[UNK]"];
    const pieces = [];
    for (let start = 0, end = letters.length; start < letters.length; ) {
      const piece = (start > 0 ? "##" : "") + letters.slice(start, end).join("");
      if (Object.hasOwn(vocab, piece)) {
        pieces.push(piece);
        [start, end] = [end, letters.length];
      } else if (--end === start) return ["[UNK]"];
    }
    return pieces;
  }

  return (text) => {
    const tokens = text
      .split(SPECIAL)
      .flatMap((part) => (SPECIAL.test(part) ? part : normalisedWords(part).flatMap(piecesOf)));
    return ["[CLS]", ...tokens.slice(0, MOST_TOKENS - 2), "[SEP]"].map((token) => vocab[token]);
  };
}

/** @type {(text: string) => string[]} */
function normalisedWords(text) {
  const unaccented = text
    .replace(INVISIBLE, "")
    .replace(IDEOGRAPH, " $& ")
    .normalize("NFD")
    .replace(/\p{Mn}/gu, "");
  // Letter by letter, so that a sigma is the same at the end of a word.
  const lower = [...unaccented].map((letter) => letter.toLowerCase()).join("");
  return lower.replace(PUNCTUATION, " $& ").match(/\P{White_Space}+/gu) ?? [];
}
