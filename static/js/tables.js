/** A page of tables and charts. */

import { enableCopyButtons } from "./copy.js";
import { enableDownloadsFromDisk } from "./save.js";
import { enableSorting } from "./sorting.js";
import { keepUnfolded } from "./unfolded.js";

enableCopyButtons();
enableSorting();
keepUnfolded();
enableDownloadsFromDisk();
