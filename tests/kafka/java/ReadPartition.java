import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Scanner;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/**
 * For each input line "TOPIC PARTITION ISOLATION FROM", prints one JSON line with what a consumer
 * receives up to the end offset it sees. A negative FROM means the start. Argument: BOOTSTRAP.
 */
public class ReadPartition {
    private static final Duration PATIENCE = Duration.ofMinutes(2);

    public static void main(String[] args) {
        Scanner input = new Scanner(System.in);
        while (input.hasNext()) {
            TopicPartition partition = new TopicPartition(input.next(), input.nextInt());
            Map<String, Object> config = Map.of(
                "bootstrap.servers", args[0],
                "isolation.level", input.next(),
                "auto.offset.reset", "earliest",
                "fetch.max.wait.ms", 20,
                "enable.metrics.push", false);
            var bytes = new ByteArrayDeserializer();
            try (var consumer = new KafkaConsumer<>(config, bytes, bytes)) {
                System.out.println(read(consumer, partition, input.nextLong()));
            }
        }
    }

    private static ObjectNode read(KafkaConsumer<byte[], byte[]> consumer, TopicPartition partition, long from) {
        consumer.assign(List.of(partition));
        if (from >= 0) consumer.seek(partition, from);
        long end = consumer.endOffsets(List.of(partition), PATIENCE).get(partition);
        ObjectNode result = JsonNodeFactory.instance.objectNode().put("endOffset", end);
        ArrayNode records = result.putArray("records");
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        while (consumer.position(partition, PATIENCE) < end) {
            if (System.nanoTime() > deadline) throw new IllegalStateException("Never reached offset " + end);
            for (var record : consumer.poll(Duration.ofMillis(50))) describe(record, records.addObject());
        }
        return result;
    }

    private static void describe(ConsumerRecord<byte[], byte[]> record, ObjectNode json) {
        json.put("offset", record.offset()).put("timestamp", record.timestamp());
        json.put("key", record.key()).put("value", record.value());
        ArrayNode headers = json.putArray("headers");
        for (Header header : record.headers()) {
            headers.addObject().put("key", header.key()).put("value", header.value());
        }
    }
}
