import * as codec from 'kafka-xray';
import * as capture from 'kafka-xray/capture';
import * as log from 'kafka-xray/log';
import * as sim from 'kafka-xray/sim';
import { job } from './job.mjs';

export const result = job({ codec, log, capture, sim });
