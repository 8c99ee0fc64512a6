import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.Scanner;
import org.apache.kafka.common.utils.internals.Exit;
import org.apache.kafka.tools.TransactionsCommand;

/**
 * Runs kafka-transactions.sh once for each input line, a JSON array of arguments, in one JVM.
 * Prints {code, stdout, stderr} for each.
 */
public class TransactionsTool {
    /** An Error, so that the tool's own handlers let it pass. */
    private static class Exited extends Error {
        final int code;

        Exited(int code) {
            this.code = code;
        }
    }

    public static void main(String[] args) throws Exception {
        Exit.setExitProcedure((code, message) -> {
            throw new Exited(code);
        });
        PrintStream results = System.out;
        Scanner input = new Scanner(System.in);
        while (input.hasNextLine()) {
            var stdout = new ByteArrayOutputStream();
            var stderr = new ByteArrayOutputStream();
            System.setOut(new PrintStream(stdout, true));
            System.setErr(new PrintStream(stderr, true));
            int code = 0;
            try {
                TransactionsCommand.main(new ObjectMapper().readValue(input.nextLine(), String[].class));
            } catch (Exited exited) {
                code = exited.code;
            } catch (Exception failure) {
                failure.printStackTrace();
                code = 1;
            }
            results.println(Json.object().put("code", code).put("stdout", stdout.toString()).put("stderr", stderr.toString()));
        }
    }
}
