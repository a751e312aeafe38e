/** The home page: an arrow to draw, and recorded clicks to step through. */

import { pageData } from "./data.js";
import { startArrow } from "./home/arrow.js";
import { startTour } from "./home/tour.js";

startArrow(pageData().reader);
startTour();
