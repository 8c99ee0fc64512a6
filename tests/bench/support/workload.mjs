// The records that every batch benchmark uses. Works in Node and in browsers.

export const VALUE_SIZES = { '100 B': 100, '1 KB': 1000 };
export const RECORDS_PER_BATCH = 100;
const BYTES_PER_CALL = 1_000_000;
const STATES = ['created', 'paid', 'packed', 'shipped', 'delivered', 'refunded'];
const encoder = new TextEncoder();

/** Gives a function that makes the next `count` records: 10-byte keys, two headers, JSON-like values. */
export function recordSource(valueSize) {
  let state = 1;
  const random = (bound) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * bound);
  };
  const order = () =>
    JSON.stringify({
      id: random(1e9),
      customer: `user-${random(1e5)}`,
      state: STATES[random(STATES.length)],
      amount: random(1e5) / 100,
      currency: 'EUR',
      express: random(4) === 0,
    });
  let timestamp = 1_700_000_000_000n;
  const record = () => {
    let value = '';
    while (value.length < valueSize) value += order();
    timestamp += BigInt(random(3));
    return {
      timestamp,
      key: encoder.encode(`key-${String(random(1e6)).padStart(6, '0')}`),
      value: encoder.encode(value.slice(0, valueSize)),
      headers: [
        {
          key: 'trace-id',
          value: encoder.encode(
            random(2 ** 32)
              .toString(16)
              .padStart(8, '0'),
          ),
        },
        { key: 'source', value: encoder.encode('checkout') },
      ],
    };
  };
  return (count) => Array.from({ length: count }, record);
}

/** The records of about 1 MB of batches, measured before compression. */
export function megabyte(valueSize, recordsPerBatch = RECORDS_PER_BATCH) {
  const batchSize = 61 + recordsPerBatch * (valueSize + 54);
  const next = recordSource(valueSize);
  return Array.from({ length: Math.round(BYTES_PER_CALL / batchSize) }, () => next(recordsPerBatch));
}

/** Does what a consumer must do at least: takes each value and looks at it. */
export function readValues(batches) {
  let sum = 0;
  for (const { records } of batches) {
    for (const { value } of records) sum += value.length + value[0];
  }
  return sum;
}
