import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.jar.JarFile;

/** A message specification from a Kafka jar, and the class that Kafka generated from it. */
record MessageSpec(JsonNode json, Class<?> type) {
    private static final ObjectMapper MAPPER = new ObjectMapper().enable(JsonParser.Feature.ALLOW_COMMENTS);

    /** Every specification on the class path, apart from the controller's metadata records. */
    static List<MessageSpec> all() throws Exception {
        List<MessageSpec> specs = new ArrayList<>();
        for (String path : System.getProperty("java.class.path").split(File.pathSeparator)) {
            if (!new File(path).getName().matches("kafka.*\\.jar")) continue;
            try (JarFile jar = new JarFile(path)) {
                addFrom(jar, specs);
            }
        }
        specs.sort(Comparator.comparing(MessageSpec::name));
        return specs;
    }

    private static void addFrom(JarFile jar, List<MessageSpec> specs) throws IOException, ClassNotFoundException {
        var entries = Collections.list(jar.entries());
        for (var entry : entries) {
            if (!entry.getName().endsWith(".json") || !entry.getName().contains("message/")) continue;
            JsonNode json = MAPPER.readTree(jar.getInputStream(entry));
            boolean onTheWire = json.path("type").asText().matches("request|response|header");
            String file = "/" + json.path("name").asText() + (onTheWire ? "Data" : "") + ".class";
            for (var candidate : entries) {
                String name = candidate.getName();
                if (!name.endsWith("/message" + file) && !name.endsWith("/generated" + file)) continue;
                specs.add(new MessageSpec(json, Class.forName(name.replace(".class", "").replace('/', '.'))));
            }
        }
    }

    String name() {
        return json.path("name").asText();
    }

    /** "request", "response", "header" or "stored". */
    String kind() {
        String kind = json.path("type").asText();
        return kind.matches("request|response|header") ? kind : "stored";
    }

    List<Short> versions() {
        List<Short> versions = new ArrayList<>();
        for (short version = 0; version < 100; version++) {
            if (covers(json.path("validVersions"), version)) versions.add(version);
        }
        return versions;
    }

    boolean isFlexible(short version) {
        return covers(json.path("flexibleVersions"), version);
    }

    /** The fields of the struct that `field` holds; none if it holds something else. */
    JsonNode fieldsOf(JsonNode field) {
        for (JsonNode common : json.path("commonStructs")) {
            if (common.path("name").asText().equals(elementType(field))) return common.path("fields");
        }
        return field.path("fields");
    }

    Class<?> structClass(JsonNode field) throws ClassNotFoundException {
        return Class.forName(type.getName() + "$" + elementType(field));
    }

    static String elementType(JsonNode field) {
        return field.path("type").asText().replace("[]", "");
    }

    static String javaName(JsonNode field) {
        String name = field.path("name").asText();
        return Character.toLowerCase(name.charAt(0)) + name.substring(1);
    }

    static java.lang.reflect.Field slot(Object struct, JsonNode field) throws NoSuchFieldException {
        var slot = struct.getClass().getDeclaredField(javaName(field));
        slot.setAccessible(true);
        return slot;
    }

    /** Whether a range such as "3", "3-5", "3+" or "none" holds `version`. */
    static boolean covers(JsonNode range, short version) {
        String text = range.asText();
        if (text.isEmpty() || text.equals("none")) return false;
        String[] ends = text.replace("+", "-32767").split("-");
        return Short.parseShort(ends[0]) <= version && version <= Short.parseShort(ends[ends.length - 1]);
    }
}
