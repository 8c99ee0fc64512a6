import java.util.Arrays;
import java.util.Comparator;
import java.util.stream.Collectors;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.protocol.Errors;

/** Prints Kafka's error codes as JSON. They have no specification file, only this enum. */
public class ErrorTable {
    public static void main(String[] arguments) {
        System.out.println(Arrays.stream(Errors.values())
            .sorted(Comparator.comparing(Errors::code))
            .map(error -> String.format("{\"code\":%s,\"name\":\"%s\",\"retriable\":%s}",
                error.code(), error.name(), error.exception() instanceof RetriableException))
            .collect(Collectors.joining(",", "[", "]")));
    }
}
