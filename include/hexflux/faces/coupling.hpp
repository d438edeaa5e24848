#pragma once

#include <memory>

#include "hexflux/block/blocks.hpp"

namespace hexflux {

/// Fills the slots between two sides of a face that cannot share one: it takes traces to the slot's
/// owner, and fluxes back. A coupling either carries values between two ports, or applies an
/// operator to them in the owner's slot.
///
/// What is sent within a rank is in place for the next kernel. What is sent between ranks is in
/// place for the kernels that are queued after it has been received.
class Coupling {
public:
    virtual ~Coupling() = default;

    /// Every rank calls this once, before any stage.
    virtual void connect() {}

    virtual void send_traces(const StageWork& /*stage*/) {}
    virtual void receive_traces(const StageWork& /*stage*/) {}
    virtual void send_fluxes(const StageWork& /*stage*/) {}
    virtual void receive_fluxes(const StageWork& /*stage*/) {}

    /// Spent waiting for other ranks' messages.
    virtual double waited_seconds() const { return 0; }
};

/// Carries slots between the blocks of one rank, or within one.
std::unique_ptr<Coupling> make_local_copy(Blocks& blocks);
/// Carries slots between ranks.
std::unique_ptr<Coupling> make_halo(Blocks& blocks);
/// Turns the momentum across rotationally periodic faces.
std::unique_ptr<Coupling> make_rotation(Block& block);
/// Joins levels that take different steps, and conserves across their faces.
std::unique_ptr<Coupling> make_level_coupling(Block& block);

/// All of a rank's couplings. Traces are carried and then operated on; fluxes the other way round.
class Couplings {
public:
    explicit Couplings(Blocks& blocks);

    void connect();
    void send_traces(const StageWork& stage);
    void receive_traces(const StageWork& stage);
    void send_fluxes(const StageWork& stage);
    void receive_fluxes(const StageWork& stage);
    double waited_seconds() const;

private:
    std::vector<std::unique_ptr<Coupling>> couplings_;  // In the order in which a trace meets them.
};

}  // namespace hexflux
