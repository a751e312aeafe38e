/** Data arrives as scripts, because `fetch` is blocked on `file://`. */

/** @typedef {HTMLScriptElement & { data?: any }} DataScript */

/** @returns {any} What the builder wrote for this page. */
export function pageData() {
  return /** @type {DataScript} */ (document.getElementById("page-data")).data;
}

/**
 * @param {string} address
 * @returns {Promise<any>}
 */
export function loadData(address) {
  return new Promise((resolve, reject) => {
    /** @type {DataScript} */
    const script = document.createElement("script");
    script.src = address;
    script.onload = script.onerror = () => {
      script.remove();
      if (script.data === undefined) reject(new Error(`${address} could not be loaded.`));
      else resolve(script.data);
    };
    document.head.append(script);
  });
}
