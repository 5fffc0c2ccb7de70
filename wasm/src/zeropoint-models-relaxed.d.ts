export { default } from "./zeropoint.js";
