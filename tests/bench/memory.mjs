// Decodes 10 GB in 1 MB calls, with every compression in turn, and shows that memory stays flat.
import { decodeBatches, encodeBatch } from 'kafka-xray';
import { heading, table } from './support/report.mjs';
import { megabyte, readValues } from './support/workload.mjs';

const GIGABYTES = 10;
const groups = megabyte(1000);
const inputs = ['none', 'gzip', 'snappy', 'lz4', 'zstd'].map((compression) =>
  Buffer.concat(groups.map((records) => encodeBatch({ records, compression }))),
);
const callsPerGigabyte = Math.ceil(1e9 / inputs[0].length);
const mebibytes = (bytes) => `${Math.round(bytes / 2 ** 20)} MiB`;

heading('Memory');
const row = table('Decoded, once decompressed', 'Resident', 'Peak resident');
for (let gigabytes = 1; gigabytes <= GIGABYTES; gigabytes++) {
  for (let call = 0; call < callsPerGigabyte; call++)
    readValues(decodeBatches(inputs[call % inputs.length]).batches);
  row(
    `${gigabytes} GB`,
    mebibytes(process.memoryUsage.rss()),
    mebibytes(process.resourceUsage().maxRSS * 1024),
  );
}
