import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.Scanner;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.record.internal.ControlRecordType;
import org.apache.kafka.common.record.internal.DefaultRecordBatch;
import org.apache.kafka.common.record.internal.EndTransactionMarker;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.Record;
import org.apache.kafka.common.record.internal.RecordBatch;

/** For each input line of hex, prints the batches that Kafka reads there, checking their CRCs. */
public class BatchJson {
    public static void main(String[] args) {
        Scanner input = new Scanner(System.in);
        while (input.hasNextLine()) {
            System.out.println(of(ByteBuffer.wrap(HexFormat.of().parseHex(input.nextLine()))));
        }
    }

    static ArrayNode of(ByteBuffer bytes) {
        ArrayNode batches = Json.NODES.arrayNode();
        for (RecordBatch batch : MemoryRecords.readableRecords(bytes).batches()) {
            batch.ensureValid();
            ArrayNode records = header(batch, batches.addObject()).putArray("records");
            for (Record record : batch) {
                record.ensureValid();
                ObjectNode json = record(record, records.addObject());
                if (batch.isControlBatch()) control(record, json.putObject("control"));
            }
        }
        return batches;
    }

    private static ObjectNode header(RecordBatch batch, ObjectNode json) {
        json.put("size", batch.sizeInBytes()).put("magic", batch.magic()).put("crc", batch.checksum());
        json.put("compression", batch.compressionType().name).put("timestampType", batch.timestampType().name);
        json.put("isTransactional", batch.isTransactional()).put("isControl", batch.isControlBatch());
        json.put("hasDeleteHorizon", batch.deleteHorizonMs().isPresent());
        json.put("partitionLeaderEpoch", batch.partitionLeaderEpoch());
        json.put("producerEpoch", batch.producerEpoch()).put("baseSequence", batch.baseSequence());
        json.set("producerId", Json.int64(batch.producerId()));
        json.set("baseOffset", Json.int64(batch.baseOffset()));
        json.set("lastOffset", Json.int64(batch.lastOffset()));
        json.set("maxTimestamp", Json.int64(batch.maxTimestamp()));
        if (batch instanceof DefaultRecordBatch current) json.set("baseTimestamp", Json.int64(current.baseTimestamp()));
        return json;
    }

    private static ObjectNode record(Record record, ObjectNode json) {
        json.set("offset", Json.int64(record.offset()));
        json.set("timestamp", Json.int64(record.timestamp()));
        json.set("key", Json.bytes(record.key()));
        json.set("value", Json.bytes(record.value()));
        ArrayNode headers = json.putArray("headers");
        for (Header header : record.headers()) {
            headers.addObject().put("key", header.key()).set("value", Json.bytes(header.value()));
        }
        return json;
    }

    private static void control(Record record, ObjectNode json) {
        ControlRecordType type = ControlRecordType.parse(record.key());
        json.put("type", type.name().toLowerCase(java.util.Locale.ROOT).replace('_', '-'));
        if (type == ControlRecordType.COMMIT || type == ControlRecordType.ABORT) {
            json.put("coordinatorEpoch", EndTransactionMarker.deserialize(record).coordinatorEpoch());
        }
    }
}
