import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import org.apache.kafka.common.utils.Utils;

/** Writes what JSON lacks as {"$int64"}, {"$float64"} and {"$hex"}; oracle-values.mjs reads them. */
class Json {
    static final JsonNodeFactory NODES = JsonNodeFactory.instance;

    static ObjectNode object() {
        return NODES.objectNode();
    }

    static JsonNode int64(long value) {
        return object().put("$int64", Long.toString(value));
    }

    static JsonNode float64(double value) {
        return object().put("$float64", Double.toString(value));
    }

    static JsonNode bytes(byte[] bytes) {
        return bytes == null ? NODES.nullNode() : object().put("$hex", HexFormat.of().formatHex(bytes));
    }

    static JsonNode bytes(ByteBuffer buffer) {
        return bytes(Utils.toNullableArray(buffer));
    }
}
