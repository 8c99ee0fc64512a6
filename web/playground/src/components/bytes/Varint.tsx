import type { Encoding } from 'kafka-xray';
import { toHex } from '../../lib/format';

interface Props {
  bytes: Uint8Array;
  encoding: Encoding;
  /** What the codec made of these bytes. */
  value: string;
}

export function isVarint(encoding: Encoding): boolean {
  return encoding === 'unsigned-varint' || encoding === 'zigzag-varint' || encoding === 'compact-length';
}

/** Shows how a varint's bytes add up. */
export function Varint({ bytes, encoding, value }: Props) {
  const groups = Array.from(bytes, (byte, at) => ({
    at,
    hex: toHex(bytes.subarray(at, at + 1)),
    bits: byte.toString(2).padStart(8, '0'),
    digit: BigInt(byte & 0x7f),
    weight: 128n ** BigInt(at),
  }));
  const sum = groups.reduce((total, { digit, weight }) => total + digit * weight, 0n);
  return (
    <div className="bytes-varint">
      <table aria-label="How the varint is assembled">
        <thead>
          <tr>
            <th scope="col">Byte</th>
            <th scope="col">Top bit</th>
            <th scope="col">Low 7 bits</th>
            <th scope="col">Adds</th>
          </tr>
        </thead>
        <tbody>
          {groups.map(({ at, hex, bits, digit, weight }) => (
            <tr key={at}>
              <td>{hex}</td>
              <td>{bits[0] === '1' ? '1 more' : '0 last'}</td>
              <td>{bits.slice(1)}</td>
              <td>{at === 0 ? `${digit}` : `${digit} × ${weight}`}</td>
            </tr>
          ))}
        </tbody>
      </table>
      <p>{conclusion(sum, encoding, value)}</p>
    </div>
  );
}

function conclusion(sum: bigint, encoding: Encoding, value: string): string {
  if (encoding === 'compact-length') {
    return sum === 0n
      ? 'A compact length stores the length plus one, which leaves 0 to mean null.'
      : `A compact length stores the length plus one: ${sum} − 1 = ${value}.`;
  }
  if (encoding !== 'zigzag-varint') return `The sum is the value: ${value}.`;
  return sum % 2n === 0n
    ? `In zigzag an even sum is positive: ${sum} ÷ 2 = ${value}.`
    : `In zigzag an odd sum is negative: −(${sum} + 1) ÷ 2 = ${value}.`;
}
