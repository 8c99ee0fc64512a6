import { useState } from 'react';
import exampleUrl from '../../../../../tests/fixtures/capture/clients.pcap.gz?url';
import { useAsync } from '../../lib/async';
import { useHandoff } from '../../lib/handoff';
import type { CallProgress } from '../../lib/serve';
import { isAbort, useWorker } from '../../lib/worker';
import { Button, DropZone, Empty, ErrorNotice, Progress, View } from '../../ui';
import type { Handlers } from './capture.worker';
import { Explorer } from './Explorer';
import { Overview } from './Overview';
import './capture.css';

export default function CaptureView() {
  const handed = useHandoff('capture');
  // Without a file, the source is the example. A new object reads it again.
  const [source, setSource] = useState<{ file?: File }>({
    file: handed instanceof File ? handed : undefined,
  });
  const [progress, setProgress] = useState<CallProgress>();
  const worker = useWorker<Handlers>(
    () => new Worker(new URL('./capture.worker.ts', import.meta.url), { type: 'module' }),
  );
  const { value, error, loading } = useAsync(() => {
    setProgress(undefined);
    return worker.call('open', source.file ?? exampleUrl, { onProgress: setProgress });
  }, [source]);

  function open(file?: File) {
    worker.cancel();
    setSource({ file });
  }

  const name = source.file?.name ?? 'the example';
  return (
    <View
      title="Capture"
      lead="Follow each transaction and group member through a tcpdump file. The file stays on this machine."
    >
      <DropZone
        compact
        title="Drop a pcap or pcapng file"
        hint={
          <>
            Record one with <code>tcpdump -i any -s 0 -w kafka.pcap port 9092</code>. Gzip is fine.
          </>
        }
        onFiles={([dropped]) => open(dropped?.file)}
      >
        {(source.file || error !== undefined) && <Button onClick={() => open()}>Open the example</Button>}
      </DropZone>
      {loading && <Progress label={`Reading ${name}`} {...progress} onCancel={() => worker.cancel()} />}
      {isAbort(error) && <Empty title={`Reading ${name} was cancelled`} />}
      {error !== undefined && !isAbort(error) && <ErrorNotice title={`Cannot read ${name}`} error={error} />}
      {value && !loading && (
        <>
          <Overview name={source.file?.name} opened={value} />
          {value.report.totals.kafkaConnections > 0 && (
            <Explorer opened={value} memberMachine={value.memberMachine} worker={worker} />
          )}
        </>
      )}
    </View>
  );
}
