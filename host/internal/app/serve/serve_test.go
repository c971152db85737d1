package serve

import (
	"bytes"
	"context"
	stdjson "encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/hashicorp/go-hclog"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/task/transfer"
)

// finder suggests the word Fever, after calling its hook if it has one.
type finder struct{ hook func(context.Context) error }

func (finder) HasEncoder() bool { return false }

func (f finder) AnnotateOne(ctx context.Context, d corpus.Document, options transfer.Options) (corpus.Document, error) {
	if before, _, found := strings.Cut(d.Text, "Fever"); found {
		start := len([]rune(before))
		d.Spans = append(d.Spans, corpus.Span{Start: start, End: start + 5, Label: fmt.Sprint("given=", options.Given), Score: 0.5, Suggested: true})
	}
	if f.hook != nil {
		return d, f.hook(ctx)
	}
	return d, nil
}

func logging(t testing.TB, log io.Writer) context.Context {
	return hclog.WithContext(t.Context(), hclog.New(&hclog.LoggerOptions{Output: log, Level: hclog.Trace}))
}

// call hands a request to the handler, with no network between them.
func call(h *handler, method, path, body string, header ...string) (int, string) {
	r, w := httptest.NewRequest(method, "http://127.0.0.1"+path, strings.NewReader(body)), httptest.NewRecorder()
	for i := 0; i < len(header); i += 2 {
		switch header[i] {
		case "Host":
			r.Host = header[i+1]
		case "Transfer-Encoding":
			r.ContentLength = -1
		default:
			r.Header.Set(header[i], header[i+1])
		}
	}
	h.ServeHTTP(w, r)
	return w.Code, w.Body.String()
}

func TestAnswers(t *testing.T) {
	var log bytes.Buffer
	h, large := newHandler(logging(t, &log), finder{}, "v1", ""), strings.Repeat(" ", MaxBody+1)
	for _, c := range []struct {
		method, path, body string
		header             []string
		status             int
		want               string
	}{
		{"GET", "/health", "", nil, 200, `{"status":"UP"}`},
		{"POST", "/setup", `{"access_token":"secret"}`, nil, 200, `{"model_version":"postil-v1"}`},
		{"POST", "/annotate", "\ufeff" + `{"id":"d","text":"🙂 Fever","n":1}`, nil, 200,
			`{"id":"d","text":"🙂 Fever","spans":[{"start":2,"end":7,"label":"given=false","score":0.5,"suggested":true}],"n":1}`},
		{"POST", "/annotate?given", `{"text":"Fever"}`, []string{"Host", "localhost:1"}, 200, "given=true"},
		{"POST", "/annotate?gvien=true", `{"text":""}`, nil, 400, "given, fresh and explain"},
		{"POST", "/annotate", `{"text":"a","spans":[{"start":0,"end":2}]}`, nil, 400, "ends past the text"},
		{"POST", "/annotate", `{"text":"caf` + "\xe9" + `"}`, nil, 400, "not UTF-8"},
		{"POST", "/annotate", `{"text":"secret`, nil, 400, "cut short"},
		{"POST", "/annotate", large, nil, 413, "limit of 16 MiB"},
		{"POST", "/annotate", large, []string{"Transfer-Encoding", "chunked"}, 413, "limit of 16 MiB"},
		{"POST", "/annotate", "{}", []string{"Host", "rebound.invalid"}, 403, "without a token"},
		{"POST", "/annotate", "{}", []string{"Sec-Fetch-Site", "cross-site"}, 403, "without a token"},
		{"GET", "/annotate", "", nil, 405, "use POST"},
		{"POST", "/secret", "", nil, 404, "/annotate"},
		{"POST", "/predict", `{"tasks":[]}`, nil, 200, `"results":[]`},
		{"POST", "/predict", `{"password":"secret"}`, nil, 400, "expected JSON"},
		{"POST", "/predict", `{"tasks":[],"label_config":"<View/>"}`, nil, 400, "Labels"},
		{"POST", "/predict", `{"tasks":[{"data":{"text":"Fever"}}]}` + large, nil, 200, `"labels":["given=false"]`},
		{"POST", "/setup", `{"schema":"<View><Image name='i' value='$i'/><Choices name='c' toName='i'/></View>","access_token":"secret"}`, nil, 400, "has no <Labels>"},
		{"POST", "/setup", `{"schema":"<View><Text name='t' value='$t'/><Choices name='c' toName='t'/></View>"}`, nil, 200, "postil-v1"},
		{"POST", "/train", `{"params":{"password":"secret"}}` + large, nil, 200, `"status":"ok"`},
		{"POST", "/webhook", `{"action":"ANNOTATION_CREATED"}`, nil, 200, `"status":"ok"`},
		{"GET", "/versions", "", nil, 200, `{"versions":["postil-v1"]}`},
	} {
		if status, got := call(h, c.method, c.path, c.body, c.header...); status != c.status || !strings.Contains(got, c.want) {
			t.Errorf("%s %s %.40q: got %d %s, want %d %s", c.method, c.path, c.body, status, got, c.status, c.want)
		}
	}
	if strings.Contains(log.String(), "secret") {
		t.Errorf("the log holds part of a request:\n%s", &log)
	}
}

func TestPredict(t *testing.T) {
	_, body := call(newHandler(logging(t, io.Discard), finder{}, "v1", ""), "POST", "/predict", `{
		"label_config": "<View><Labels name='ner' toName='t'><Label value='given=false' alias='F'/></Labels><Text name='t' value='$note'/></View>",
		"tasks": [{"data": {"text": "Fever", "note": "🙂 Fever again"}}, {"data": {"note": "fine"}}, {"data": {}}, {"data": {"$undefined$": "Fever"}}]}`)
	var got struct {
		Results []struct {
			Result []struct {
				FromName, ToName, Type string
				Value                  struct {
					Start, End int
					Text       string
					Labels     []string
				}
			}
		}
	}
	err := json.Unmarshal([]byte(body), &got, json.MatchCaseInsensitiveNames(true))
	const want = "[{[{ner t labels {2 7 Fever [F]}}]} {[]} {[]} {[{ner t labels {0 5 Fever [F]}}]}]"
	if err != nil || fmt.Sprint(got.Results) != want {
		t.Errorf("got %s, %v", body, err)
	}
}

func TestToken(t *testing.T) {
	h := newHandler(logging(t, io.Discard), finder{}, "v1", "key")
	for authorization, want := range map[string]int{"": 401, "Bearer ke": 401, "Basic a2V5Ong=": 401, "Bearer key": 200, "Basic eDprZXk=": 200} {
		if status, _ := call(h, "POST", "/setup", "", "Authorization", authorization, "Host", "proxy.invalid"); status != want {
			t.Errorf("%q: got %d, want %d", authorization, status, want)
		}
	}
	for options, allowed := range map[[2]string]bool{
		{"", ""}: true, {"[::1]:0", ""}: true, {":0", ""}: false, {"0.0.0.0:0", ""}: false, {":0", "key"}: true, {"9090", "key"}: false,
	} {
		if _, err := (Options{Listen: options[0], Token: options[1]}).address(); (err == nil) != allowed {
			t.Errorf("%q: got %v", options, err)
		}
	}
}

func TestTimeLimit(t *testing.T) {
	h := newHandler(logging(t, io.Discard), finder{func(ctx context.Context) error { <-ctx.Done(); return ctx.Err() }}, "v1", "")
	h.timeout = time.Millisecond
	if status, body := call(h, "POST", "/annotate", `{"text":""}`); status != http.StatusServiceUnavailable {
		t.Errorf("a slow model: got %d %s", status, body)
	}
	for range MaxRequests {
		h.reading <- struct{}{}
	}
	if status, body := call(h, "POST", "/setup", ""); status != http.StatusServiceUnavailable {
		t.Errorf("a full server: got %d %s", status, body)
	}
}

func TestShutdownFinishesRequests(t *testing.T) {
	ctx, stop := context.WithCancel(logging(t, io.Discard))
	defer stop()
	model := finder{func(ctx context.Context) error {
		stop()
		time.Sleep(20 * time.Millisecond)
		return ctx.Err()
	}}
	address, ended := make(chan string, 1), make(chan error, 1)
	go func() {
		ended <- Run(ctx, model, "v1", Options{Listen: "127.0.0.1:0", Ready: func(a string) { address <- a }})
	}()
	url := "http://" + <-address + "/annotate"

	padded, _ := http.NewRequest(http.MethodPost, url, nil)
	padded.Header.Set("Padding", strings.Repeat("x", 2*MaxHeader))
	if response, err := http.DefaultClient.Do(padded); err == nil {
		if response.Body.Close(); response.StatusCode != http.StatusRequestHeaderFieldsTooLarge {
			t.Errorf("a large header: got %s", response.Status)
		}
	}
	response, err := http.Post(url, "application/json", strings.NewReader(`{"text":"Fever"}`))
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if err := <-ended; err != nil || response.StatusCode != http.StatusOK {
		t.Errorf("got %s, and then %v", response.Status, err)
	}
}

func TestASlowHeaderIsCutOff(t *testing.T) {
	ctx, stop := context.WithCancel(logging(t, io.Discard))
	defer stop()
	address, ended := make(chan string, 1), make(chan error, 1)
	go func() {
		ended <- Run(ctx, finder{}, "v1", Options{Listen: "127.0.0.1:0", Ready: func(a string) { address <- a }})
	}()
	start := time.Now()
	client, err := net.Dial("tcp", <-address)
	if err != nil {
		t.Fatal(err)
	}
	defer client.Close()
	_ = client.SetDeadline(start.Add(MaxRequestTime - MaxHeaderTime)) // ReadAll reports a broken connection
	fmt.Fprint(client, "POST /annotate HTTP/1.1\r\n")
	if _, err := io.ReadAll(client); err != nil || time.Since(start) < MaxHeaderTime {
		t.Errorf("the connection ended after %v with %v", time.Since(start), err)
	}
	if stop(); <-ended != nil {
		t.Error("the server did not shut down cleanly")
	}
}

func FuzzRequests(f *testing.F) {
	f.Add(`{"text":"Fever","spans":[{"start":0,"end":1,"label":"A"}]}`)
	f.Add(`{"tasks":[{"data":{"a":{"b":"Fever"}}}],"label_config":"<View><Labels name='l' toName='t'/><Text name='t' value='$a.b'/></View>"}`)
	h := newHandler(logging(f, io.Discard), finder{}, "v1", "")
	f.Fuzz(func(t *testing.T, body string) {
		for _, path := range []string{"/annotate", "/predict"} {
			if status, answer := call(h, "POST", path, body); status >= 500 || !stdjson.Valid([]byte(answer)) {
				t.Errorf("%s: got %d %s", path, status, answer)
			}
		}
	})
}

// classifier suggests a label for each document as a whole.
type classifier struct{ finder }

func (classifier) AnnotateOne(_ context.Context, d corpus.Document, _ transfer.Options) (corpus.Document, error) {
	d.Labels = []corpus.DocumentLabel{{Label: "travel", Score: 0.5, Suggested: true}, {Label: "unlisted", Score: 0.25, Suggested: true}}
	return d, nil
}

func TestPredictChoices(t *testing.T) {
	var log bytes.Buffer
	_, body := call(newHandler(logging(t, &log), classifier{}, "v1", ""), "POST", "/predict", `{"tasks": [{"data": {"text": "To Rome"}}],
		"label_config": "<View><Text name='t' value='$text'/><Choices name='topic' toName='t'><Choice value='travel'/></Choices></View>"}`)
	if !strings.Contains(body, `"from_name":"topic","to_name":"t","type":"choices","value":{"choices":["travel"]}`) || !strings.Contains(log.String(), "left_out=1") {
		t.Errorf("got %s, and logged %s", body, &log)
	}
}
