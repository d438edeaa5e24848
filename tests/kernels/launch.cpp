#include "device.hpp"
#include "hexflux/device/kernel.hpp"

namespace hexflux {

namespace {

template <class T>
concept Bindable = requires(Kernel kernel, T value) { kernel.bind("a", value); };
static_assert(Bindable<Real> && Bindable<int> && !Bindable<double> && !Bindable<float> &&
              !Bindable<size_t>);

}  // namespace

class KernelsLaunch : public testing::Test {
protected:
    static Kernel scale_on(Device& device) {
        ProgramSource source("test", device.precision());
        source.append(
            "kernel void scale(global const real* in, global real* out, real factor, int shift) { "
            "out[get_global_id(0) + shift] = factor*in[get_global_id(0)]; }");
        return {device, device.build(source), "scale"};
    }

    Device device{test_device(), Precision::float32, {.guard = true, .check_finite = true}};
    Kernel scale = scale_on(device);
    Buffer in = device.upload("source", std::vector<double>{1, 2, 3});
    Buffer out = device.reals("target", 3);

    void launch(const Buffer& from, int shift) {
        scale.bind("shift", shift)
            .bind("factor", device.real(2))
            .output("out", out)
            .input("in", from)
            .launch(3, 1);
    }
};

TEST_F(KernelsLaunch, BindsByName) {
    launch(in, 0);
    EXPECT_THAT(device.read(out), ElementsAre(2, 4, 6));
}

TEST_F(KernelsLaunch, NamesTheWrongArgument) {
    Device wide(test_device(), Precision::float64);
    EXPECT_EQ(error_of([&] { scale.bind("factor", 2); }),
              "kernel 'scale': argument 'factor' is float, but was given int");
    EXPECT_THAT(error_of([&] { scale.bind("factor", wide.real(2)); }),
                HasSubstr("was given double"));
    EXPECT_THAT(error_of([&] { scale.input("out", in); }),
                HasSubstr("'out' is global float*, but was given global const float*"));
    EXPECT_THAT(error_of([&] { scale.output("in", out); }),
                HasSubstr("'in' is global const float*"));
    EXPECT_THAT(error_of([&] { scale.input("in", device.integers("counts", 3)); }),
                HasSubstr("given global const int*"));
    EXPECT_THAT(error_of([&] { scale.bind("offset", 1); }), HasSubstr("no argument 'offset'"));
    EXPECT_THAT(error_of([&] { scale.bind("shift", 1).bind("shift", 1); }), HasSubstr("twice"));
    EXPECT_THAT(error_of([&] { device.read(out, 2, 2); }), HasSubstr("'target' holds 3"));
}

TEST_F(KernelsLaunch, KeepsNoStaleArgument) {
    launch(in, 0);
    EXPECT_THAT(
        error_of([&] { scale.input("in", in).output("out", out).bind("shift", 0).launch(3, 1); }),
        HasSubstr("'factor' is not bound"));
}

TEST_F(KernelsLaunch, JoinsPartsThatDeclareTheSameNames) {
    ProgramSource whole("test", device.precision());
    for (const int number : {1, 2}) {
        ProgramSource part("part", device.precision());
        part.define("NUMBER", number)
            .append("enum { TENS = 10 * NUMBER, MORE };  // own() {")
            .append("typedef struct { int values[NUMBER]; } Pair;")
            .append("constant int kTable[] = {100 * NUMBER};")
            .append("#define DEFINE_GETTER(name, value) int name(void) { return value; }")
            .append("DEFINE_GETTER(hundreds, kTable[0])")
            .append("int own(void) { return hundreds() + MORE + sizeof(Pair); }");
        whole.append_part(part, fmt::format("k{}_", number));
    }
    whole.append(
        "kernel void both(global real* out) { out[0] = k1_own(), out[1] = k2_own(), out[2] = 0; }");
    Kernel(device, device.build(whole), "both").output("out", out).launch(1, 1);
    EXPECT_EQ(device.read(out), (std::vector<double>{115, 229, 0}));
}

TEST_F(KernelsLaunch, CatchesAWriteOutOfBounds) {
    EXPECT_THAT(error_of([&] { launch(in, 1); }),
                HasSubstr("outside its buffer, at index 3 of buffer 'target'"));
}

TEST_F(KernelsLaunch, CatchesAReadOfPoison) {
    EXPECT_THAT(error_of([&] { launch(device.reals("unwritten", 3), 0); }),
                HasSubstr("not finite, at index 0 of buffer 'target'"));
}

}  // namespace hexflux
