import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.function.Consumer;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.apache.kafka.common.message.KRaftVersionRecord;
import org.apache.kafka.common.message.LeaderChangeMessage;
import org.apache.kafka.common.message.SnapshotFooterRecord;
import org.apache.kafka.common.message.SnapshotHeaderRecord;
import org.apache.kafka.common.message.VotersRecord;
import org.apache.kafka.common.record.TimestampType;
import org.apache.kafka.common.record.internal.CompressionType;
import org.apache.kafka.common.record.internal.ControlRecordType;
import org.apache.kafka.common.record.internal.DefaultRecordBatch;
import org.apache.kafka.common.record.internal.EndTransactionMarker;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.MemoryRecordsBuilder;
import org.apache.kafka.common.utils.internals.ByteBufferOutputStream;

/**
 * Prints, as JSON lines, record batches of every format and compression that Kafka wrote, with what
 * Kafka reads from them. Arguments: SEED ROUNDS SMALL_ROUNDS. The small rounds come first.
 */
public class RandomBatches {
    private final RandomValues random;
    private final boolean large;

    RandomBatches(long seed, boolean large) {
        this.random = new RandomValues(seed, large);
        this.large = large;
    }

    public static void main(String[] args) {
        for (int round = 0; round < Integer.parseInt(args[1]); round++) {
            var batches = new RandomBatches((Long.parseLong(args[0]) << 16) + round, round >= Integer.parseInt(args[2]));
            batches.printData();
            batches.printControl();
            print("emptied by compaction", batches.empty());
        }
    }

    private static void print(String name, ByteBuffer bytes) {
        var json = Json.object().put("name", name);
        json.set("bytes", Json.bytes(bytes));
        System.out.println(json.set("batches", BatchJson.of(bytes)).toString());
    }

    private void printData() {
        for (CompressionType type : CompressionType.values()) {
            for (byte magic = (byte) (type == CompressionType.ZSTD ? 2 : 0); magic <= 2; magic++) {
                print("magic " + magic + " " + type.name, data(magic, compression(type)));
            }
        }
    }

    private Compression compression(CompressionType type) {
        return switch (type) {
            case GZIP -> Compression.gzip().level(1 + random.nextInt(9)).build();
            case LZ4 -> Compression.lz4().level(1 + random.nextInt(12)).build();
            case ZSTD -> Compression.zstd().level(random.nextInt(18) - 5).build();
            default -> Compression.of(type).build();
        };
    }

    private ByteBuffer data(byte magic, Compression compression) {
        boolean hasProducer = magic == 2 && !random.oneIn(3);
        long offset = natural(63);
        var builder = new MemoryRecordsBuilder(
            output(), magic, compression, timestampType(), offset, natural(48),
            hasProducer ? natural(64) : -1, (short) (hasProducer ? natural(16) : -1), hasProducer ? (int) natural(32) : -1,
            hasProducer && random.nextBoolean(), false, magic == 2 ? (int) random.integer(32) : -1, Integer.MAX_VALUE,
            magic == 2 && random.oneIn(4) ? natural(48) : -1);
        // Hundreds of records fill several blocks of each compression format.
        int count = large && random.oneIn(6) ? 400 : 1 + random.nextInt(4);
        for (int index = 0; index < count; index++) {
            offset += random.oneIn(4) ? random.nextInt(200) : 0;
            long timestamp = random.oneIn(10) ? -1 : natural(64);
            builder.appendWithOffset(offset++, timestamp, payload(), payload(), headers(magic));
        }
        if (magic == 2 && random.oneIn(4)) builder.overrideLastOffset(offset + random.nextInt(9));
        return builder.build().buffer();
    }

    private byte[] payload() {
        if (random.oneIn(5)) return null;
        if (random.nextBoolean()) return random.bytes();
        return random.text().repeat(random.nextInt(large ? 8 : 4)).getBytes(StandardCharsets.UTF_8);
    }

    private Header[] headers(byte magic) {
        Header[] headers = new Header[magic == 2 ? random.nextInt(4) : 0];
        for (int index = 0; index < headers.length; index++) {
            headers[index] = new RecordHeader(random.nextBoolean() ? "repeated" : random.text(), payload());
        }
        return headers;
    }

    private void printControl() {
        long time = natural(48);
        for (var type : List.of(ControlRecordType.COMMIT, ControlRecordType.ABORT)) {
            var marker = new EndTransactionMarker(type, (int) natural(32));
            print(type.name(), MemoryRecords.withEndTransactionMarker(
                natural(63), time, (int) natural(32), natural(64), (short) natural(16), marker).buffer());
        }
        control("leader change", builder -> builder.appendLeaderChangeMessage(time, new LeaderChangeMessage().setLeaderId(3)));
        control("snapshot header", builder -> builder.appendSnapshotHeaderMessage(time, new SnapshotHeaderRecord()));
        control("snapshot footer", builder -> builder.appendSnapshotFooterMessage(time, new SnapshotFooterRecord()));
        control("KRaft version and voters", builder -> {
            builder.appendKRaftVersionMessage(time, new KRaftVersionRecord().setKRaftVersion((short) 1));
            builder.appendVotersMessage(time, new VotersRecord());
        });
    }

    private void control(String name, Consumer<MemoryRecordsBuilder> append) {
        var builder = new MemoryRecordsBuilder(
            output(), (byte) 2, Compression.NONE, TimestampType.CREATE_TIME, 7, -1, -1, (short) -1, -1,
            false, true, (int) natural(32), Integer.MAX_VALUE);
        append.accept(builder);
        print(name, builder.build().buffer());
    }

    private ByteBuffer empty() {
        ByteBuffer buffer = ByteBuffer.allocate(DefaultRecordBatch.RECORD_BATCH_OVERHEAD);
        long offset = natural(63);
        DefaultRecordBatch.writeEmptyHeader(
            buffer, (byte) 2, natural(64), (short) natural(16), (int) natural(32), offset, offset + random.nextInt(99),
            (int) natural(32), timestampType(), natural(48), random.nextBoolean(), random.nextBoolean());
        return buffer.rewind();
    }

    private static ByteBufferOutputStream output() {
        return new ByteBufferOutputStream(1024);
    }

    private TimestampType timestampType() {
        return random.oneIn(4) ? TimestampType.LOG_APPEND_TIME : TimestampType.CREATE_TIME;
    }

    /** A non-negative value that fits a signed integer of this many bits. */
    private long natural(int bits) {
        long value = random.integer(bits);
        return value < 0 ? ~value : value;
    }
}
