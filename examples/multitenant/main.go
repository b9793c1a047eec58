// Multitenant is an Arrow Flight service where tenants upload modules and stream data through them.
package main

import (
	"context"
	"flag"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/apache/arrow-go/v18/arrow/flight"
	"google.golang.org/grpc"

	"github.com/wasmudf/wasmudf/runtime"
)

const (
	maxMessage = 32 << 20 // bytes in a batch or an action
	drainTime  = 3 * time.Second
)

func main() {
	flightAddr := flag.String("listen", "127.0.0.1:8815", "the `address` for Flight")
	metricsAddr := flag.String("metrics", "127.0.0.1:8816", "the `address` for Prometheus metrics")
	configPath := flag.String("tenants", "", "a JSON `file` of tenants (default: two with random tokens)")
	flag.Parse()
	if err := serve(*flightAddr, *metricsAddr, *configPath); err != nil {
		fmt.Fprintln(os.Stderr, "multitenant:", err)
		os.Exit(1)
	}
}

func serve(flightAddr, metricsAddr, configPath string) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()

	configs, err := readConfig(configPath)
	if err != nil {
		return err
	}
	rt, err := runtime.New(runtime.Config{Logger: slog.New(slog.NewTextHandler(os.Stderr, nil))})
	if err != nil {
		return err
	}
	defer func() { _ = rt.Close() }()
	svc := &service{}
	for _, config := range configs {
		t, err := newTenant(rt, config)
		if err != nil {
			return err
		}
		svc.tenants = append(svc.tenants, t)
		if configPath == "" {
			fmt.Println("token", config.Name, config.Token)
		}
	}

	flightListener, err := net.Listen("tcp", flightAddr)
	if err != nil {
		return err
	}
	metricsListener, err := net.Listen("tcp", metricsAddr)
	if err != nil {
		return err
	}
	server := grpc.NewServer(
		grpc.UnaryInterceptor(svc.admitUnary),
		grpc.StreamInterceptor(svc.admitStream),
		grpc.MaxRecvMsgSize(maxMessage),
		grpc.WaitForHandlers(true),
	)
	flight.RegisterFlightServiceServer(server, svc)
	metrics := &http.Server{Handler: metricsHandler(svc.tenants), ReadHeaderTimeout: 10 * time.Second}
	defer func() { _ = metrics.Close() }()

	failed := make(chan error, 2)
	go func() { failed <- server.Serve(flightListener) }()
	go func() { failed <- metrics.Serve(metricsListener) }()
	fmt.Printf("flight grpc://%s\nmetrics http://%s/metrics\n", flightListener.Addr(), metricsListener.Addr())

	select {
	case err = <-failed:
	case <-ctx.Done():
	}
	stop() // a second signal kills
	// Stop cancels the streams that are still open, which stops their guests.
	defer time.AfterFunc(drainTime, server.Stop).Stop()
	server.GracefulStop()
	return err
}

// service implements DoAction and DoExchange. The other methods answer Unimplemented.
type service struct {
	flight.BaseFlightServer
	tenants []*tenant
}
