// The review page starts here. Each module takes charge of its part as it is imported.

import { loadAgencies } from "./agency.js";
import "./bar.js";
import "./captions.js";
import "./conflicts.js";
import "./entry.js";
import "./keyboard.js";
import { loadLibrary } from "./library.js";
import { complain } from "./notices.js";
import "./proposed.js";
import { on } from "./events.js";
import { sync } from "./shoot.js";
import "./stage.js";
import "./withheld.js";

on("opened", ({ is_library }) => is_library && import("./archive.js"));
await Promise.all([sync(), loadAgencies(), loadLibrary()]).catch(complain);
