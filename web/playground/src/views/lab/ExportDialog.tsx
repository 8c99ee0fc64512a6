import { zipSync } from 'fflate';
import type { Scenario } from 'kafka-xray/sim';
import { type ReactNode, useState } from 'react';
import { useAsync } from '../../lib/async';
import { download } from '../../lib/files';
import { Button, Dialog, ErrorNotice } from '../../ui';
import { openInCaptureView } from '../capture/open';
import { openInLogView } from '../log/open';
import type { Simulator } from './lab.worker';

interface Props {
  simulator: Simulator;
  scenario: Scenario;
  onClose: () => void;
}

export function ExportDialog({ simulator, scenario, onClose }: Props) {
  const logs = useAsync(() => simulator.call('exportLogs', scenario), [simulator, scenario]);
  const [captureError, setCaptureError] = useState<unknown>();
  const error = logs.error ?? captureError;
  const name = scenario.name ?? 'scenario';

  function saveLogs() {
    const files = Object.fromEntries((logs.value ?? []).map(({ path, bytes }) => [path, bytes]));
    download(`${name}-logs.zip`, zipSync(files));
  }

  function openLogs() {
    openInLogView((logs.value ?? []).map(({ path, bytes }) => ({ name: path, data: bytes })));
  }

  function withCapture(use: (file: File) => void) {
    simulator
      .call('exportCapture', scenario)
      .then((pcap) => use(new File([pcap as BlobPart], `${name}.pcap`)), setCaptureError);
  }

  return (
    <Dialog title="Save this run" onClose={onClose}>
      <div className="stack">
        <Choice about="Your settings, faults and moves. It gives this run again, here or with kafka-xray sim.">
          <Button
            icon="download"
            onClick={() => download(`${name}.json`, `${JSON.stringify(scenario, null, 2)}\n`)}
          >
            Scenario (.json)
          </Button>
        </Choice>
        <Choice about="Each partition's directory at the end of the run, with real segment files that Kafka's own tools read.">
          <Button icon="download" disabled={!logs.value?.length} onClick={saveLogs}>
            Logs (.zip)
          </Button>
          <Button variant="quiet" disabled={!logs.value?.length} onClick={openLogs}>
            Open in Log
          </Button>
        </Choice>
        <Choice about="The run's frames as TCP packets, for Wireshark or the Capture view.">
          <Button icon="download" onClick={() => withCapture((file) => download(file.name, file))}>
            Capture (.pcap)
          </Button>
          <Button variant="quiet" onClick={() => withCapture(openInCaptureView)}>
            Open in Capture
          </Button>
        </Choice>
        {error !== undefined && <ErrorNotice error={error} />}
      </div>
    </Dialog>
  );
}

function Choice({ about, children }: { about: string; children: ReactNode }) {
  return (
    <div className="lab-export">
      <div className="stack">{children}</div>
      <p className="muted small">{about}</p>
    </div>
  );
}
