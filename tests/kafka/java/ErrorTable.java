import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.protocol.Errors;

/** Prints Kafka's error codes as JSON lines. The generator has a reader of its own, which this checks. */
public class ErrorTable {
    public static void main(String[] args) {
        for (Errors error : Errors.values()) {
            boolean retriable = error.exception() instanceof RetriableException;
            System.out.println(Json.object().put("code", error.code()).put("name", error.name()).put("retriable", retriable));
        }
    }
}
