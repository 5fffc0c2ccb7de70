import { useMemo } from "preact/hooks";
import type { Decoding } from "zeropoint/formats";
import { sequence } from "../../drawing/shape";

/** Calls back for each bit that a value is read from, counted through all bytes. */
function forEachBit({ fields }: Decoding, visit: (position: number, isCode: boolean) => void) {
  for (const { id, bits } of fields) {
    for (const { byte, firstBit, count } of bits) {
      for (const bit of sequence(8 * byte + firstBit, count)) visit(bit, id === "code");
    }
  }
}

/** For each byte, the values that need it, and whether it holds codes. */
function usersOf(decodings: readonly Decoding[], length: number) {
  const bytes = Array.from({ length }, () => ({ users: new Set<number>(), holdsCodes: false }));
  decodings.forEach((decoding, flat) =>
    forEachBit(decoding, (position, isCode) => {
      const byte = bytes[position >> 3];
      if (!byte) return;
      byte.users.add(flat);
      byte.holdsCodes = isCode;
    }),
  );
  return bytes.map(({ users, holdsCodes }) => ({ users: [...users], holdsCodes }));
}

function describeUsers(users: readonly number[], holdsCodes: boolean): string {
  if (holdsCodes) return `code bits of value${users.length > 1 ? "s" : ""} ${users.join(", ")}`;
  return `scale bits for ${users.length} values from ${users[0]} on`;
}

/** Packed bytes in the file's order. The bits of the chosen value are lit. */
export function Bytes(props: {
  packed: Uint8Array;
  decodings: readonly Decoding[];
  cell: number;
  onSelect(cell: number): void;
}) {
  const { packed, decodings, cell, onSelect } = props;
  const bytes = useMemo(() => usersOf(decodings, packed.length), [decodings]);
  const lit = new Set<number>();
  if (decodings[cell]) forEachBit(decodings[cell], (position) => lit.add(position));

  return (
    <div class="packed-bytes" role="group" aria-label="Bytes">
      {bytes.map(({ users, holdsCodes }, byte) => {
        const hex = (packed[byte] ?? 0).toString(16).padStart(2, "0");
        const label = `Byte ${byte} is ${hex}: ${describeUsers(users, holdsCodes)}`;
        return (
          <button
            key={byte}
            type="button"
            class={holdsCodes ? "integer" : "real"}
            title={label}
            aria-label={label}
            aria-pressed={users.includes(cell)}
            // The values' own buttons reach every byte from the keyboard.
            tabIndex={-1}
            onClick={() => onSelect(users[(users.indexOf(cell) + 1) % users.length] ?? cell)}
          >
            {hex}
            <span>
              {sequence(8 * byte, 8)
                .reverse()
                .map((position) => (
                  <i key={position} class={lit.has(position) ? "lit" : undefined} />
                ))}
            </span>
          </button>
        );
      })}
    </div>
  );
}
