// Narrows the files that Jest found to those selected. Jest 30 reads paths from the list, and Jest 29 objects.
"use strict";
const { isSelected } = require("./run.cjs");

module.exports = async (files) => ({ filtered: files.filter(isSelected).flatMap((test) => [test, { test }]) });
