// The limb's and the mould's measures, in the unit that the user has chosen. The server's figures are millimetres.

import { state } from "./store.js";
import { fixed, rounded, signed } from "./widgets.js";

const INCH_MM = 25.4;
const EXACT_DIGITS = 9; // as in the server's conversion, so that a tape's 12 1/8 in is exactly that again
/** @param {number} mm */
const inches = (mm) => rounded(mm / INCH_MM, EXACT_DIGITS);
const inInches = () => state.length_unit === "in";

/** @param {number} mm */
export const length = (mm) => (inInches() ? fixed(inches(mm), 2) : fixed(mm, 0));
/** @param {number} mm */
export const lengthChange = (mm) => (inInches() ? signed(inches(mm), 2) : signed(mm));
