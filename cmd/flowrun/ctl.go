package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"go.yaml.in/yaml/v3"

	"github.com/flowrun/flowrun/internal/syntax/document"
)

// remote is a run that was started with --ui.
type remote struct{ link string }

type remoteParam struct {
	Name  string
	Value json.RawMessage
}

// text is the value as it would be typed.
func (p remoteParam) text() string {
	var s *string
	if json.Unmarshal(p.Value, &s) == nil && s != nil {
		return *s
	}
	return string(p.Value)
}

func (a *app) ctlCommand() *cobra.Command {
	r := &remote{}
	cmd := &cobra.Command{
		Use:   "ctl",
		Short: "Read and steer a run that has --ui",
		Long:  "The run's link comes from --url or FLOWRUN_URL, and the token from that link or " + tokenVariable + ".",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return errors.New(strings.TrimSpace(cmd.UsageString())) },
	}
	cmd.PersistentPreRun = func(*cobra.Command, []string) {} // it needs no plugins
	cmd.PersistentFlags().StringVar(&r.link, "url", "", "the `LINK` that the run printed (default http://"+defaultAddress+")")
	set := &cobra.Command{Use: "set BLOCK.PARAM VALUE", Short: "Change a live parameter", Args: cobra.RangeArgs(1, 2), RunE: r.set}
	set.Flags().SetInterspersed(false) // a value may begin with a minus
	cmd.AddCommand(
		&cobra.Command{Use: "get BLOCK[.PARAM]", Short: "Print a parameter, or all of a block's", Args: cobra.ExactArgs(1), RunE: r.get},
		set,
		&cobra.Command{Use: "stats", Short: "Print the counters as JSON", Args: cobra.NoArgs, RunE: r.stats},
	)
	return cmd
}

func paramQuery(name string) url.Values {
	block, param, _ := strings.Cut(name, ".")
	return url.Values{"block": {block}, "param": {param}}
}

func (r *remote) get(_ *cobra.Command, args []string) error {
	query := paramQuery(args[0])
	if query.Get("param") != "" {
		var p remoteParam
		if err := r.call(http.MethodGet, "params", query, nil, &p); err != nil {
			return err
		}
		return output(p.text() + "\n")
	}
	var list []remoteParam
	if err := r.call(http.MethodGet, "params", query, nil, &list); err != nil {
		return err
	}
	var text strings.Builder
	for _, p := range list {
		fmt.Fprintf(&text, "%s: %s\n", p.Name, p.Value)
	}
	return output(text.String())
}

func (r *remote) set(_ *cobra.Command, args []string) error {
	if len(args) == 1 {
		if args = strings.SplitN(args[0], "=", 2); len(args) == 1 {
			return errors.New("a value is missing: flowrun ctl set BLOCK.PARAM VALUE")
		}
	}
	var value any = args[1]
	if strings.HasPrefix(args[1], "[") || strings.HasPrefix(args[1], "{") {
		if _, err := document.Parse(args[0], []byte(args[1])); err != nil {
			return err
		}
		if err := yaml.Unmarshal([]byte(args[1]), &value); err != nil {
			return fmt.Errorf("%s is not a list or a mapping: %w", args[1], err)
		}
	}
	body, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return r.call(http.MethodPut, "params", paramQuery(args[0]), body, new(any))
}

func (r *remote) stats(*cobra.Command, []string) error {
	var stats json.RawMessage
	if err := r.call(http.MethodGet, "stats", nil, nil, &stats); err != nil {
		return err
	}
	return outputJSON(stats)
}

func (r *remote) call(method, route string, query url.Values, body []byte, answer any) error {
	link := cmp.Or(r.link, os.Getenv("FLOWRUN_URL"), defaultAddress)
	if !strings.Contains(link, "://") {
		link = "http://" + link
	}
	base, err := url.Parse(link)
	if err != nil { // which would repeat the token
		return errors.New("--url is not a link; give the one that the run printed")
	}
	target := base.JoinPath("api", route)
	target.RawQuery = query.Encode()
	request, err := http.NewRequest(method, target.String(), bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+cmp.Or(base.Query().Get("token"), os.Getenv(tokenVariable)))
	response, err := (&http.Client{Timeout: time.Minute}).Do(request)
	if err != nil {
		return failure{fmt.Errorf("%w\n  start the run with --ui, and give its link as --url or FLOWRUN_URL", err)}
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		var refusal struct{ Error string }
		_ = json.NewDecoder(response.Body).Decode(&refusal) // the status then speaks
		return errors.New(cmp.Or(refusal.Error, response.Status))
	}
	if err := json.NewDecoder(response.Body).Decode(answer); err != nil {
		return failure{fmt.Errorf("%s does not answer as flowrun does: %w", target.Host, err)}
	}
	return nil
}
