import java.util.Random;

/** Seeded values that favour the edges where codecs go wrong. */
class RandomValues extends Random {
    private static final String[] PIECES = {
        "a", "topic", "-", "7", " ", "é", "ß", "日本", "\uD83E\uDD80", "\0", "\n", "\"", "\\", "\uFEFF", "\uFFFD",
    };
    /** Around these, a length or a count needs one more byte. */
    private static final int[] EDGE_LENGTHS = {63, 64, 126, 127, 128, 8191, 8192, 16382, 16383, 32767};
    private static final double[] DOUBLES = {
        0.0, -0.0, 1.5, Double.MIN_VALUE, -Double.MAX_VALUE, Double.POSITIVE_INFINITY, Double.NaN,
    };

    private final boolean large;

    /** Values are short unless `large`, so that a recording stays small. */
    RandomValues(long seed, boolean large) {
        // Neighbouring seeds would otherwise start with the same values.
        super(new java.util.SplittableRandom(seed).nextLong());
        this.large = large;
    }

    boolean oneIn(int chances) {
        return nextInt(chances) == 0;
    }

    /** A signed integer of `bits` bits. */
    long integer(int bits) {
        long min = Long.MIN_VALUE >> (64 - bits);
        return switch (nextInt(8)) {
            case 0 -> min;
            case 1 -> ~min;
            case 2 -> nextInt(3) - 1;
            case 3, 4 -> nextInt(128);
            default -> nextLong() >> (64 - 1 - nextInt(bits));
        };
    }

    double float64() {
        return nextBoolean() ? DOUBLES[nextInt(DOUBLES.length)] : nextGaussian() * 1e6;
    }

    String text() {
        if (large && oneIn(100)) return "x".repeat(edgeLength());
        StringBuilder text = new StringBuilder();
        for (int count = nextInt(4); count > 0; count--) text.append(PIECES[nextInt(PIECES.length)]);
        return text.toString();
    }

    byte[] bytes() {
        byte[] bytes = new byte[large && oneIn(40) ? edgeLength() : nextInt(6)];
        nextBytes(bytes);
        return bytes;
    }

    /** How many elements an array gets. */
    int count(boolean ofStructs) {
        if (large && !ofStructs && oneIn(40)) return 126 + nextInt(3);
        return oneIn(8) ? 0 : 1 + nextInt(large ? 3 : 2);
    }

    private int edgeLength() {
        return EDGE_LENGTHS[nextInt(EDGE_LENGTHS.length)];
    }
}
