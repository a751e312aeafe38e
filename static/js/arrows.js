/** The arrow page. */

import { startDemo } from "./arrows/demo.js";
import { startEvaluationPanel } from "./arrows/evaluation-panel.js";
import { createReader } from "./arrows/reader/network.js";
import { createReference } from "./arrows/reference.js";
import { pageData } from "./data.js";
import { find } from "./dom.js";

const study = pageData();
const reader = createReader(study.reader);
const reference = createReference(study);
startDemo(study, reader, reference);
startEvaluationPanel(study, reference);

// `site-builder check` brings the study's test views to this very network.
Object.assign(find("#reading", HTMLOutputElement), { reader });
