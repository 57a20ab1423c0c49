package compile

import (
	"context"
	"errors"
	"fmt"
	"os"
)

// ErrRefused is wrapped by the error of Verify if llc ran and did not accept the code.
var ErrRefused = errors.New("llc refuses the result")

// Verify has llc read MIR and run its machine verifier. Of options it uses LLC,
// Triple, CPU and Features. An error that is not ErrRefused means that llc could not be asked.
func Verify(ctx context.Context, text string, options Options) error {
	path, err := findLLC(ctx, options.LLC)
	if err != nil {
		return err
	}
	_, _, err = llc{path: path}.run(ctx, text, "-x", "mir", "-mtriple="+options.Triple, "-mcpu="+options.CPU, "-mattr="+options.Features,
		"-run-pass=none", "-verify-machineinstrs", "-o", os.DevNull)
	if err != nil {
		return fmt.Errorf("%w: %w", ErrRefused, err)
	}
	return nil
}
