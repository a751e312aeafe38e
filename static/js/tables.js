/** A page of tables and charts. */

import { enableCopyButtons } from "./copy.js";

enableCopyButtons();
