// NaN stands for an undefined value, and any undefined part makes the whole undefined.
const finite = x => (Number.isFinite(x) ? x : NaN);
const step = x => (x > 0 ? 1 : x <= 0 ? 0 : NaN);
const power = (base, exponent) => (exponent === 0 && !base ? NaN : finite(Math.pow(base, exponent)));
