// biome-ignore-all lint/complexity/useMathMinMax: Math takes no bigint

export const earlier = (one: bigint, other: bigint): bigint => (one < other ? one : other);

export const later = (one: bigint, other: bigint): bigint => (one > other ? one : other);
