// Remakes tests/fixtures/paste/printed.json: one frame as real tools print it.
// Needs xxd, hexdump, od, python3, go, strace, text2pcap, tcpdump and tshark.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { inspect } from 'node:util';
import { encodeBatch, encodeRequest } from 'kafka-xray';

// Every byte value, digits after a NUL, rows that repeat, and a last row whose characters look like hex.
const value = Buffer.concat([
  Buffer.from(Array.from({ length: 256 }, (_, byte) => byte)),
  Buffer.from('\u00001234 é'),
  Buffer.alloc(80),
  Buffer.from('cafe  12 beef'),
]);
const records = encodeBatch({ records: [{ value, timestamp: 1_700_000_000_000 }] });
const body = { acks: -1, topicData: [{ name: 'orders', partitionData: [{ index: 0, records }] }] };
const frame = encodeRequest({ api: 'Produce', apiVersion: 7, correlationId: 9, clientId: 'demo', body });

const GO = `package main
import ("encoding/hex"; "fmt"; "os")
func main() {
  b, _ := os.ReadFile("frame")
  if os.Args[1] == "dump" { fmt.Print(hex.Dump(b)) } else { fmt.Printf(os.Args[1]+"\\n", b) }
}`;
const python = (expression) => `python3 -c 'import pprint; b = open("frame", "rb").read(); ${expression}'`;
const strace = (flags) =>
  `strace -e trace=write -s 9999 ${flags} dd if=frame of=copy bs=9999 status=none 2>&1`;

const COMMANDS = [
  ...['', '-a', '-p', '-i', '-u', '-g1', '-g4', '-c32', '-c8', '-d', '-e', '-b'].map(
    (flags) => `xxd ${flags} frame`,
  ),
  ...['', '-C', '-Cv', '-b', '-c'].map((flags) => `hexdump ${flags} frame`),
  ...[
    '',
    '-x',
    '-b',
    '-c',
    '-tx1',
    '-tx1z',
    '-Ax -tx1z',
    '-Ad -tx1',
    '-tu1',
    '-Ad -td1',
    '-An -v -tx1',
    '-An -v -tu1',
  ].map((flags) => `od ${flags} frame`),
  'base64 frame',
  'base64 -w0 frame',
  ...['print(b)', 'print(bytearray(b))', 'pprint.pp(b)', 'print(list(b))', 'print(b.hex("-"))'].map(python),
  ...['%v', '%q', '%+q', '%#v', '%x', '"% X"', '"%# x"', 'dump'].map((verb) => `./print ${verb}`),
  ...['', '-x', '-xx'].map(strace),
  ...['-X', '-XX', '-x'].map((flags) => `tcpdump -nr v4.pcap ${flags} 2>&1`),
  'tcpdump -nr v6.pcap -X 2>&1',
  'tshark -r v4.pcap -x',
  'tshark -r v6.pcap -x -P',
  'tshark -r v4.pcap -q -z follow,tcp,hex,0',
  'tshark -r v4.pcap -T fields -e tcp.payload',
];

const cwd = mkdtempSync(join(tmpdir(), 'kafka-xray-paste-'));
const run = (command) => execFileSync('sh', ['-c', command], { cwd, encoding: 'utf8', stdio: 'pipe' });
try {
  writeFileSync(join(cwd, 'frame'), frame);
  writeFileSync(join(cwd, 'print.go'), GO);
  run('go build -o print print.go');
  run(
    'od -Ax -tx1 -v frame > od && text2pcap -T 40000,9092 od v4.pcap && text2pcap -6 ::1,::2 -T 40000,9092 od v6.pcap',
  );
  const printed = Object.fromEntries(COMMANDS.map((command) => [command, run(command)]));
  printed['util.inspect of a Uint8Array'] = inspect(new Uint8Array(frame), { maxArrayLength: null });
  printed['JSON.stringify of a Buffer'] = JSON.stringify(Buffer.from(frame), null, 1);
  printed['JSON.stringify of a binary string'] = JSON.stringify(Buffer.from(frame).toString('latin1'));
  const fixture = { hex: Buffer.from(frame).toString('hex'), printed };
  writeFileSync(
    new URL('../../fixtures/paste/printed.json', import.meta.url),
    `${JSON.stringify(fixture, null, 2)}\n`,
  );
} finally {
  rmSync(cwd, { recursive: true });
}
