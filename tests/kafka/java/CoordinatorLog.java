import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.kafka.common.protocol.ByteBufferAccessor;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.coordinator.transaction.TransactionState;
import org.apache.kafka.coordinator.transaction.generated.TransactionLogValue;

/** Prints each state in a segment of __transaction_state as a JSON line. Argument: FILE. */
public class CoordinatorLog {
    public static void main(String[] args) throws Exception {
        ByteBuffer segment = ByteBuffer.wrap(Files.readAllBytes(Path.of(args[0])));
        for (var record : MemoryRecords.readableRecords(segment).records()) {
            ByteBuffer bytes = record.value();
            var value = new TransactionLogValue(new ByteBufferAccessor(bytes), bytes.getShort());
            var json = Json.object().put("offset", record.offset()).put("timestamp", record.timestamp());
            json.put("state", TransactionState.fromId(value.transactionStatus()).stateName());
            json.put("producerId", value.producerId()).put("producerEpoch", value.producerEpoch());
            var partitions = json.putArray("partitions");
            if (value.transactionPartitions() != null) {
                value.transactionPartitions().forEach(topic ->
                    topic.partitionIds().forEach(index -> partitions.add(topic.topic() + "-" + index)));
            }
            System.out.println(json);
        }
    }
}
