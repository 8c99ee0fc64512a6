import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { test } from 'node:test';
import { inspect } from 'node:util';
import { CodecError, parsePaste, rankReadings, spanTree } from 'kafka-xray';
import { seeded } from './support/batch-bytes.mjs';
import { checkAll, hex } from './support/kafka-samples.mjs';
import { allSpans, fixture, fromHex, RECORDED } from './support/spans.mjs';

const FRAME =
  '0000002b001600041027c4d1000464656d6f000d636166652d626561642d34320000ea6048fbac252265b1f500c800';
const BYTES = [...fromHex(FRAME)];
const pairs = (separator) => FRAME.match(/../g).join(separator);
const BASE64 = fromHex(FRAME).toString('base64');

const NETTY = `12:00:01.123 [nioEventLoopGroup-2-1] DEBUG LoggingHandler - [id: 0x5f3c9a01, L:/127.0.0.1:9092] READ: 47B
         +-------------------------------------------------+
         |  0  1  2  3  4  5  6  7  8  9  a  b  c  d  e  f |
+--------+-------------------------------------------------+----------------+
|00000000| 00 00 00 2b 00 16 00 04 10 27 c4 d1 00 04 64 65 |...+.....'....de|
|00000010| 6d 6f 00 0d 63 61 66 65 2d 62 65 61 64 2d 34 32 |mo..cafe-bead-42|
|00000020| 00 00 ea 60 48 fb ac 25 22 65 b1 f5 00 c8 00    |...\`H..%"e..... |
+--------+-------------------------------------------------+----------------+
`;

const WRITTEN = {
  netty: NETTY,
  erlang: `<<${BYTES}>>`,
  'erlang with a string': `<<${BYTES.slice(0, 14)},"demo",${BYTES.slice(18)}>>`,
  'rust bytes': String.raw`b"\0\0\0+\0\x16\0\x04\x10'\xc4\xd1\0\x04demo\0\rcafe-bead-42\0\0\xea${'`'}H\xfb\xac%\"e\xb1\xf5\0\xc8\0"`,
  'rust {:x?}': `[${BYTES.map((byte) => byte.toString(16)).join(', ')}]`,
  'rust {:02X?}': `[${pairs(', ').toUpperCase()}]`,
  'rust vec': `vec![0u8, ${BYTES.slice(1).join(', ')}]`,
  'java source': `new byte[] {${BYTES.map((byte) => `${byte > 127 ? '(byte) ' : ''}0x${byte.toString(16)}`).join(', ')}};`,
  'python hex list': `[${BYTES.map((byte) => `'0x${byte.toString(16)}'`).join(', ')}]`,
  'chrome console': `Uint8Array(47) [${BYTES.join(', ')}, buffer: ArrayBuffer(47), byteLength: 47, byteOffset: 0]`,
  'JSON of a Uint8Array': JSON.stringify(new Uint8Array(BYTES)),
  'indented JSON of a Uint8Array': JSON.stringify(new Uint8Array(BYTES), null, 2),
  'lldb variable': `{\n${BYTES.map((byte, index) => `  [${index}] = ${byte}\n`).join('')}}`,
  'bare decimals': BYTES.join(' '),
  'bare escapes': `\\x${pairs('\\x')}`,
  'percent escapes': `%${pairs('%')}`,
  'one 0x': `0x${FRAME.toUpperCase()}`,
  'postgres bytea': `\\x${FRAME}`,
  'unpadded base64url': fromHex(FRAME).toString('base64url'),
  'wrapped mid-byte': FRAME.replace(/.{31}/g, '$&\n'),
  'groups of 2': FRAME.replace(/.{4}/g, '$& '),
  'groups of 4': FRAME.replace(/.{8}/g, '$& '),
  'fields on one line': `0000002b 0016 0004 1027c4d1 0004 64656d6f 00 ${FRAME.slice(38)}`,
  'fields with comments': `0000002b  # size 43\n0016 0004 # key 22, v4\n1027c4d1 // id\n${FRAME.slice(24)} -- the rest`,
  ...Object.fromEntries(
    [' ', ', ', '-', '_', '.', ';', '\t', '|', ' - '].map((mark) => [`hex with ${mark}`, pairs(mark)]),
  ),
};

const SAMPLES = [
  ...readdirSync(new URL('../fixtures/paste', import.meta.url))
    .filter((name) => name.endsWith('.txt'))
    .map((name) => ({ name, text: String(fixture(`paste/${name}`)), expected: FRAME })),
  ...Object.entries(WRITTEN).map(([name, text]) => ({ name, text, expected: FRAME })),
];

const { hex: PRINTED_FRAME, printed } = JSON.parse(fixture('paste/printed.json'));
const PRINTED = Object.entries(printed).map(([name, text]) => ({ name, text, expected: PRINTED_FRAME }));

const eachLine = (prefix) => (text) => text.replace(/\n$/, '').replace(/^/gm, prefix);
const WRAPPERS = {
  'as it is': (text) => text,
  'a BOM': (text) => `\ufeff${text}`,
  'UTF-16LE': (text) => Buffer.from(`\ufeff${text}`, 'utf16le'),
  'UTF-16BE': (text) => Buffer.from(`\ufeff${text}`, 'utf16le').swap16(),
  CRLF: (text) => text.replaceAll('\n', '\r\n'),
  indentation: eachLine('    '),
  'a quoted reply': eachLine('> '),
  'double quotes': (text) => `"${text.trimEnd()}"`,
  'single quotes': (text) => `'${text.trimEnd()}'`,
  'back quotes': (text) => `\`${text.trimEnd()}\``,
  'a code fence': (text) => `\`\`\`text\n${text.trimEnd()}\n\`\`\`\n`,
  'a Java log prefix': (text) =>
    `[2026-01-12 10:15:42,123] DEBUG [Producer clientId=producer-1] Sent 47 bytes: ${text}`,
  'a syslog prefix': (text) => `Jan 12 10:15:42 host-01 app[4242]: can't parse frame ${text}`,
  'a key and ids': (text) =>
    `ts=2026-01-12T10:15:42.123Z trace=4bf92f3577b34da6a3ce929d0e0e4736 size=47 data=${text}`,
  'a prefix on each line': eachLine('2026-01-12 10:15:42.123 kafka-1  | DEBUG '),
  'a question around it': (text) =>
    `Hi, broker 12 (Kafka 3.9.1) rejects this since Dec 2025\n\n${text}\n\nAny ideas? I added 20 retries.\n`,
};

for (const [wrapper, wrap] of Object.entries(WRAPPERS)) {
  test(`every form is read with ${wrapper}`, () => {
    checkAll([...SAMPLES, ...PRINTED], ({ text, expected }) => {
      const paste = parsePaste(wrap(text));
      assert.ok(
        hex(paste.bytes) === expected,
        `read as ${paste.form}: ${hex(paste.bytes).slice(0, 60)}, ${paste.bytes.length} bytes`,
      );
      assert.equal(paste.cut, null);
    });
  });
}

test('hex may have one byte to a line', () => {
  assert.equal(hex(parsePaste(pairs('\n')).bytes), FRAME);
});

const inLines = (groups, perLine) =>
  groups.map((group, index) => group + ((index + 1) % perLine ? ' ' : '\n')).join('');

test('wrapped hex loses nothing, wherever its groups and lines end', () => {
  for (const frame of [FRAME, ...RECORDED.map(({ bytes }) => hex(bytes))]) {
    for (const digits of [2, 4, 8, 16]) {
      const groups = frame.match(new RegExp(`.{1,${digits}}`, 'g'));
      for (let perLine = 2; perLine <= 20; perLine++) {
        const text = inLines(groups, perLine);
        assert.equal(hex(parsePaste(text).bytes), frame, text);
      }
    }
  }
});

test('hex may be grouped by field, on one line or many', () => {
  const cases = RECORDED.flatMap(({ bytes, as }) => {
    const spans = allSpans(spanTree(bytes, rankReadings(bytes, { as })[0]), 0, bytes.length);
    const starts = [
      ...new Set(spans.filter(({ buffer }) => buffer === bytes).map(({ start }) => start)),
    ].filter((start) => start < bytes.length);
    const fields = starts.map((start, index) => hex(bytes.subarray(start, starts[index + 1])));
    return [1, 2, 3, 4, 5, 1000].map((perLine) => ({ name: inLines(fields, perLine), expected: hex(bytes) }));
  });
  checkAll(cases, ({ name, expected }) => assert.equal(hex(parsePaste(name).bytes), expected));
});

test('a number in front of each line is no data', () => {
  assert.equal(hex(parsePaste(`1766219871 ${FRAME}\n1766219872 ${FRAME}`).bytes), FRAME + FRAME);
});

test('a row may end at its middle, and its characters may look like a literal', () => {
  const openssl = '0000 - 00 00 00 04 22 5c 78 22-                          ...."\\x"';
  const hexyl = '│00000000│ 00 00 00 04 22 5c 78 22 ┊                         │⋄⋄⋄•"\\x"┊        │';
  for (const text of [openssl, hexyl]) assert.equal(hex(parsePaste(text).bytes), '00000004225c7822', text);
});

test("a debugger's rows of signed items are a list", () => {
  const rows = BYTES.map((byte, index) => ` ${index} = ${(byte << 24) >> 24}`);
  assert.equal(hex(parsePaste(rows.join('\n')).bytes), FRAME);
});

test("gdb's words are little-endian", () => {
  const { bytes, notes } = parsePaste(
    '0x404020 <frame>:\t0x2b000000\t0x04001600\t0xd1c42710\t0x65640400\n0x404030 <frame+16>:\t0x0d006f6d\n',
  );
  assert.equal(hex(bytes), FRAME.slice(0, 40));
  assert.match(notes.join(), /little-endian/);
});

test('binary input passes through without a copy', () => {
  const frame = fromHex(FRAME);
  assert.equal(parsePaste(frame).bytes, frame);
  assert.equal(parsePaste(frame).form, 'binary');
});

test('a paste that was cut short says so, and by how much if the text does', () => {
  const long = fromHex(PRINTED_FRAME);
  const cases = [
    [inspect(long), 50, long.length - 50],
    [inspect(new Uint8Array(long)), 100, long.length - 100],
    [String.raw`write(3, "\0\0\0+\0\26\0\4"..., 47) = 47`, 8, null],
    [String.raw`b'\x00\x00\x00+\x00\x1`, 5, null],
    ['<<0,0,0,43,0,22,...>>', 6, null],
    ['[0, 0, 0, 43, 0, 22, 0', 7, null],
    ['00 00 00 2b 00 16 …', 6, null],
    [String(fixture('paste/init-producer-id-v4.tcpdump-X.txt')).split('\n').slice(0, 6).join('\n'), 28, 19],
  ];
  for (const [text, length, missing] of cases) {
    const { bytes, cut } = parsePaste(text);
    assert.deepEqual([bytes.length, cut], [length, { missing }], text);
  }
});

test('a mistake is named by line and column, and never read past', () => {
  const xxd = printed['xxd  frame'].split('\n');
  const cases = [
    [pairs(' ').replace('c4', 'cg'), /line 1, column 31 .*"cg"/],
    [pairs(' ').replace('c4', 'c'), /line 1, column 31 .*"c"/],
    [FRAME.replace('c4', 'cg'), /line 1, column 22 .*"g" is not a hex digit/],
    [FRAME.slice(0, -1), /odd number of digits/],
    [`[${BYTES}]`.replace('196', '296'), /"296" is not a byte/],
    [xxd.toSpliced(2, 1).join('\n'), /line 3, .*a row is missing/],
    [' 00 00 00 2b 00 16 00 04\n*\n 10 27 c4 d1', /line 2, .*-v/],
    [String.raw`"\u0000\u0000\u0000+\ufffd\ufffd"`, /U\+FFFD/],
  ];
  for (const [text, message] of cases)
    assert.throws(() => parsePaste(text), { code: 'MALFORMED', message }, text);
});

test('prose is not mistaken for bytes', () => {
  for (const text of ['hello world', 'This is not a Kafka frame, and it never was.', '{"api": "Fetch"}']) {
    assert.throws(() => parsePaste(text), { code: 'NOT_KAFKA' }, text);
  }
  assert.throws(() => parsePaste(' \n'), { code: 'TRUNCATED', message: /empty/ });
});

test('several runs of bytes are joined, and the joining is noted', () => {
  const tcpdump = String(fixture('paste/init-producer-id-v4.tcpdump-X.txt'));
  for (const text of [
    tcpdump + tcpdump,
    NETTY + NETTY,
    `${BASE64}\n${BASE64}\n`,
    `sent: ${FRAME}\nthen again ${FRAME}`,
  ]) {
    const { bytes, notes } = parsePaste(text);
    assert.equal(hex(bytes), FRAME + FRAME);
    assert.match(notes.join(), /Joined 2/);
  }
});

test('a * row cannot stand for more than the limit', () => {
  const text = `00000000  ${'00 '.repeat(16)} |................|\n*\nfffffff0\n`;
  assert.throws(() => parsePaste(text), { code: 'LIMIT_EXCEEDED' });
});

test('the text around the bytes gives hints', () => {
  const cases = {
    '[Connection] Response SyncGroup(key: 14, version: 0)': {
      kind: 'response',
      name: 'SyncGroup',
      version: 0,
    },
    'Received END_TXN response for request with header RequestHeader(apiKey=END_TXN, apiVersion=3)': {
      kind: 'response',
      name: 'EndTxn',
      version: 3,
    },
    'Unable to decode FetchResponse_v11:': { kind: 'response', name: 'Fetch', version: 11 },
    'Received MetadataResponse (v12, 47 bytes, CorrId 3)': {
      kind: 'response',
      name: 'Metadata',
      version: 12,
    },
    'request api_key=22 api_version=4': { kind: 'request', name: 'InitProducerId', version: 4 },
    'a key of __consumer_offsets': { name: '__consumer_offsets' },
    'could not fetch metadata with client version 2': {},
  };
  for (const [text, hint] of Object.entries(cases))
    assert.deepEqual(parsePaste(`${text} ${BASE64}`).hint, hint, text);
});

test('mutated text gives bytes or a CodecError', () => {
  const draw = seeded(3);
  const marks = [
    '\n',
    ' ',
    '*',
    '\\',
    '"',
    "'",
    '[',
    ']',
    '|',
    '...',
    '0x',
    'é',
    '0',
    'ffffffff',
    ':',
    '\n*\n',
    '#',
  ];
  const texts = [...SAMPLES, ...PRINTED].map(({ text }) => text.slice(0, 600));
  for (let round = 0; round < 4000; round++) {
    let text = texts[draw(texts.length)];
    for (let edits = 1 + draw(4); edits > 0; edits--) {
      const at = draw(text.length + 1);
      text = text.slice(0, at) + (draw(5) ? marks[draw(marks.length)] + text.slice(at + draw(8)) : '');
    }
    try {
      assert.ok(parsePaste(text).bytes.length > 0);
    } catch (error) {
      assert.ok(error instanceof CodecError, `${error} on ${JSON.stringify(text)}`);
    }
  }
});
