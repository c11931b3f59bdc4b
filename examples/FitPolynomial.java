// An evolution strategy fits a cubic to data in which one target in twenty is wrong.
//
// Usage: java FitPolynomial.java [URL of a ROIDS server]     (JDK 17, and nothing else)

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

public class FitPolynomial {
    static final int CASES = 200, POPULATION = 100, SURVIVORS = 15, GENERATIONS = 80;
    static final double[] TRUTH = {1, -2, 0.5, 3};
    static final Random RANDOM = new Random(1);
    static final double[] X = RANDOM.doubles(CASES, -1, 1).toArray();
    static final double[] Y = IntStream.range(0, CASES)
            .mapToDouble(i -> value(TRUTH, X[i]) + (i % 20 == 0 ? 40 : 0))
            .toArray();

    public static void main(String[] arguments) throws Exception {
        var session = new Session(arguments.length > 0 ? arguments[0] : "http://127.0.0.1:8000");
        int[] allCases = IntStream.range(0, CASES).toArray();
        var population = new double[POPULATION][];
        Arrays.setAll(population, i -> mutated(new double[TRUTH.length], 2));

        double[] best = population[0];
        for (int generation = 0; generation < GENERATIONS; generation++) {
            int[] cases = session.cases(generation, parent -> errors(population[parent], allCases));
            double[][] ranked = population.clone();
            Arrays.sort(ranked, Comparator.comparingDouble(each -> mean(errors(each, cases))));
            best = ranked[0];
            if (generation % 10 == 0) {
                System.out.println("generation " + generation + ": " + mean(errors(best, cases)));
            }
            double step = Math.pow(0.94, generation);
            Arrays.setAll(population, i -> mutated(ranked[i % SURVIVORS], step));
        }

        double[] found = best;
        double[] misses = Arrays.stream(X)
                .map(x -> Math.pow(value(found, x) - value(TRUTH, x), 2))
                .toArray();
        System.out.println("coefficients: " + Arrays.toString(found));
        System.out.println("error on clean data: " + mean(misses));
    }

    static double value(double[] c, double x) {
        return c[0] + x * (c[1] + x * (c[2] + x * c[3]));
    }

    static double[] errors(double[] c, int[] cases) {
        return Arrays.stream(cases).mapToDouble(i -> Math.pow(value(c, X[i]) - Y[i], 2)).toArray();
    }

    static double[] mutated(double[] coefficients, double step) {
        return Arrays.stream(coefficients).map(c -> c + step * RANDOM.nextGaussian()).toArray();
    }

    static double mean(double[] values) {
        return Arrays.stream(values).average().orElseThrow();
    }

    /** A ROIDS session. The JDK has no JSON parser, so patterns read the few fields it needs. */
    static class Session {
        // By default the JDK offers an upgrade to HTTP/2, which the server would decline.
        private final HttpClient http =
                HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
        private final String url;
        private String reply;

        Session(String server) throws IOException, InterruptedException {
            post(server + "/sessions", "{\"n_cases\": " + CASES + ", \"population_size\": "
                    + POPULATION + ", \"parent_rate\": 0.05, \"seed\": 1}");
            url = server + "/sessions/" + field("\"id\":\"([^\"]+)\"");
        }

        int[] cases(int generation, IntFunction<double[]> errorsOf)
                throws IOException, InterruptedException {
            String body = "{\"generation\": " + generation;
            int due = Integer.parseInt(field("\"next_refresh\":\\{[^}]*\"generation\":(\\d+)"));
            if (generation >= due) {
                // Java prints arrays as JSON does. The server reads NaN and Infinity as failures.
                Object[] rows = Arrays.stream(indices("parents")).mapToObj(errorsOf).toArray();
                body += ", \"errors\": " + Arrays.deepToString(rows);
            }
            post(url + "/downsample", body + "}");
            return indices("cases");
        }

        private void post(String to, String body) throws IOException, InterruptedException {
            var request = HttpRequest.newBuilder(URI.create(to))
                    .header("Content-Type", "application/json")
                    .POST(HttpRequest.BodyPublishers.ofString(body));
            if (System.getenv("ROIDS_API_KEY") != null) {
                request.header("Authorization", "Bearer " + System.getenv("ROIDS_API_KEY"));
            }
            var response = http.send(request.build(), HttpResponse.BodyHandlers.ofString());
            if (response.statusCode() >= 300) {
                throw new IOException(response.body());
            }
            reply = response.body();
        }

        private int[] indices(String name) {
            String list = field("\"" + name + "\":\\[([^]]*)]");
            return Arrays.stream(list.split(",")).mapToInt(Integer::parseInt).toArray();
        }

        private String field(String pattern) {
            Matcher matcher = Pattern.compile(pattern).matcher(reply);
            if (!matcher.find()) {
                throw new IllegalStateException("The reply lacks " + pattern + ": " + reply);
            }
            return matcher.group(1);
        }
    }
}
