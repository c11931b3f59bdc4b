import java.util.ArrayList;
import java.util.List;
import org.openapitools.client.ApiClient;
import org.openapitools.client.ApiException;
import org.openapitools.client.api.SessionsApi;
import org.openapitools.client.api.StudiesApi;
import org.openapitools.client.model.*;

/** Prints a session's subsets, through the client that OpenAPI Generator wrote. */
public class RoundTrip {
    public static void main(String[] arguments) throws ApiException {
        ApiClient client = new ApiClient();
        client.updateBaseUri(arguments[0]);
        SessionsApi sessions = new SessionsApi(client);
        SessionRequest shape = new SessionRequest().nCases(40L).populationSize(300L);
        SessionInfo session = sessions.createSession(shape.seed(new Seed(1L << 40)), null);
        NextRefresh due = session.getNextRefresh();
        for (long generation = 0; generation < 12; generation++) {
            SessionDownsampleRequest call = new SessionDownsampleRequest().generation(generation);
            if (generation == due.getGeneration()) {
                for (int parent : due.getParents()) {
                    List<Double> row = new ArrayList<>();
                    for (int each = 0; each < 40; each++) row.add((parent + 1) * each % 17 / 4.0);
                    call.addErrorsItem(row);
                }
            }
            SessionDownsampleReply reply = sessions.downsampleSession(session.getId(), call, null, null, null, null, null);
            System.out.println(reply.getSubsets().get(0).getCases());
            due = reply.getNextRefresh();
        }
        sessions.deleteSession(session.getId());

        StudiesApi studies = new StudiesApi(client);
        StudyRequest design = new StudyRequest().repetitions(1);
        design.addProblemsItem(new ProblemsInner("friedman1"));
        studies.deleteStudy(studies.createStudy(design, null).getId());
    }
}
