// In a steady run each element has a step of its own, by which its rate is multiplied.
#if LOCAL_STEPS
#define LOCAL_STEP_PARAMETER , global const real* restrict local_steps
#define TIMES_LOCAL_STEP(value, element) ((value)*READ(local_steps, element))
#else
#define LOCAL_STEP_PARAMETER
#define TIMES_LOCAL_STEP(value, element) (value)
#endif
