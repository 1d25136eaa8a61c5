// What the page has in addition when it shows the library. Each module adds its part.

import "./search.js";
import "./vocabulary.js";
import "./audit.js";
import "./watch.js";
