// Remakes tests/fixtures/capture/clients.*: real clients against a real broker, recorded by tcpdump.
import { writeFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { requestLogLines } from '../../node/support/capture.mjs';
import { recordTraffic } from '../capture/traffic.mjs';

const { pcap, how, logged } = await recordTraffic();
if (!how.startsWith('recorded with tcpdump')) throw new Error(`The fixture must be a real capture. ${how}`);
const fixture = (name) => new URL(`../../fixtures/capture/${name}`, import.meta.url);
writeFileSync(fixture('clients.pcap.gz'), gzipSync(pcap, { level: 9 }));
writeFileSync(fixture('clients.requests.txt'), `${requestLogLines(logged).join('\n')}\n`);
