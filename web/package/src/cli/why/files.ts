import { type LogFile, openLog } from '../../log/index.js';
import { printDamage, showReading } from '../log/notices.js';
import type { Answer } from './answer.js';

export async function fromFiles(files: LogFile[], group: string): Promise<Answer> {
  const log = await openLog(files, { group, onProgress: showReading });
  printDamage(log.partitions.map(({ summary }) => summary));
  const [report] = await log.groups({ onProgress: showReading });
  return {
    report,
    async recordAt({ topic, partition, highWatermark }, offset) {
      const copy = log.partitions.find(
        ({ summary }) =>
          summary.topic === topic &&
          summary.partition === partition &&
          summary.logEndOffset === highWatermark,
      );
      return (await copy?.records({ fromOffset: offset, limit: 1 }).next())?.value;
    },
  };
}
