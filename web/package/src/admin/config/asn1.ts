// Just enough ASN.1 to walk a PKCS12 file. Anything malformed throws.

const CONSTRUCTED = 0x20;
const INDEFINITE_LENGTH = 0x80;
const MAX_DEPTH = 32;

export class Asn1 {
  readonly #tag: number;
  readonly #content: Buffer;
  readonly #depth: number;
  /** The whole element, tag and length included. */
  readonly encoded: Buffer;

  /** Reads the element at the start of `bytes`. */
  constructor(bytes: Buffer, depth = 0) {
    if (depth > MAX_DEPTH) throw new RangeError('nested too deeply');
    this.#depth = depth;
    this.#tag = bytes.readUInt8(0);
    const first = bytes.readUInt8(1);
    const lengthBytes = first > INDEFINITE_LENGTH ? first - INDEFINITE_LENGTH : 0;
    const start = 2 + lengthBytes;
    let end = start + (lengthBytes > 0 ? bytes.readUIntBE(2, lengthBytes) : first % INDEFINITE_LENGTH);
    if (first === INDEFINITE_LENGTH) {
      while (bytes.readUInt16BE(end) !== 0) end += new Asn1(bytes.subarray(end), depth + 1).encoded.length;
    }
    if (end > bytes.length) throw new RangeError('cut short');
    this.#content = bytes.subarray(start, end);
    this.encoded = bytes.subarray(0, first === INDEFINITE_LENGTH ? end + 2 : end);
  }

  get children(): Asn1[] {
    const children: Asn1[] = [];
    for (let at = 0; at < this.#content.length; at += children[children.length - 1].encoded.length) {
      children.push(new Asn1(this.#content.subarray(at), this.#depth + 1));
    }
    return children;
  }

  get isConstructed(): boolean {
    return (this.#tag & CONSTRUCTED) !== 0;
  }

  /** An octet string, which some writers split into pieces. */
  get octets(): Buffer {
    return this.isConstructed ? Buffer.concat(this.children.map((piece) => piece.octets)) : this.#content;
  }

  get integer(): number {
    return this.#content.readUIntBE(0, this.#content.length);
  }

  /** An object identifier, in dotted form. */
  get oid(): string {
    const arcs: number[] = [];
    let arc = 0;
    for (const byte of this.#content) {
      arc = arc * 128 + (byte % 128);
      if (byte >= 128) continue;
      arcs.push(...(arcs.length === 0 ? [Math.floor(arc / 40), arc % 40] : [arc]));
      arc = 0;
    }
    return arcs.join('.');
  }
}
