/** The arrow page. */

import { startDemo } from "./arrows/demo.js";
import { startEvaluationPanel } from "./arrows/evaluation-panel.js";
import { createReference } from "./arrows/reference.js";
import { pageData } from "./data.js";

const study = pageData();
const reference = createReference(study);
startDemo(study, reference);
startEvaluationPanel(study, reference);
