// Starting the page, and the occasions on which it is drawn again.

import { forgetAnswers } from "./api.js";
import { watchEditor } from "./editor.js";
import { fillFields, watchFields } from "./fields.js";
import { watchHeader } from "./header.js";
import { watchKeys } from "./keys.js";
import { watchServer } from "./live.js";
import { redraw } from "./redraw.js";
import { watchScrolling } from "./scroll.js";
import { current, watchState } from "./state.js";

// Times such as "2 minutes ago" advance. Drawing them fetches nothing.
const CLOCK_MILLISECONDS = 20000;

function navigate(typedIn) {
  if (!typedIn) fillFields(current());
  redraw();
}

function reload(...paths) {
  for (const path of paths.length ? paths : [""]) forgetAnswers(path);
  redraw();
}

addEventListener("storechange", () => reload());
setInterval(redraw, CLOCK_MILLISECONDS);
watchState(navigate);
watchScrolling();
watchHeader();
watchFields();
watchEditor();
watchKeys();
watchServer(reload);
navigate();
