import type { NumberFormat } from "zeropoint/formats";
import { sequence } from "../../drawing/shape";

/** A code's bits as buttons, highest first. A float's sign, exponent and mantissa stand apart. */
export function CodeBits(props: { format: NumberFormat; code: number; onFlip(bit: number): void }) {
  const { format, code, onFlip } = props;
  const { codeBits, exponentBits, mantissaBits } = format;
  const partOf = (bit: number) =>
    exponentBits === 0
      ? "code"
      : bit < mantissaBits
        ? "mantissa"
        : bit < mantissaBits + exponentBits
          ? "exponent"
          : "sign";
  return (
    <span class="code-bits" role="group" aria-label={`Bits of ${format.name}`}>
      {sequence(0, codeBits)
        .reverse()
        .map((bit) => {
          const digit = (code >> bit) & 1;
          return (
            <button
              key={bit}
              type="button"
              class={partOf(bit)}
              title={`Bit ${bit}, of the ${partOf(bit)}`}
              aria-label={`Bit ${bit} is ${digit}`}
              aria-pressed={digit === 1}
              onClick={() => onFlip(bit)}
            >
              {digit}
            </button>
          );
        })}
    </span>
  );
}
