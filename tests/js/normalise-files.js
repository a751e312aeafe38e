/** For `test_arrow_normalise.py`: writes the view of each raw RGBA file, named WIDTH-HEIGHT-…. */

import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { normalise } from "../../static/js/arrows/reader/normalise.js";

for (const path of process.argv.slice(2)) {
  const [width, height] = basename(path).split("-").map(Number);
  const data = new Uint8ClampedArray(readFileSync(path));
  process.stdout.write(normalise({ data, width, height }));
}
