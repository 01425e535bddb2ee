package dev.rdmatrix.engine.docker;

import dev.rdmatrix.problem.Problem;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.security.cert.CertificateException;
import java.util.Optional;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import org.apache.commons.lang3.exception.ExceptionUtils;

/** Reaches an engine over TCP, with or without TLS. */
record TcpDialer(String host, int port, Optional<Tls.Keys> tls) implements Dialer {
  private static final int PATIENCE_MILLIS = 15_000;

  static TcpDialer to(Address.Tcp address) {
    return new TcpDialer(
        address.host().replaceAll("[\\[\\]]", ""), address.port(), address.tls().map(Tls::load));
  }

  @Override
  public Line dial() throws IOException {
    Socket plain = connect();
    try {
      plain.setTcpNoDelay(true);
      plain.setKeepAlive(true);
      Socket used = tls.isPresent() ? secure(plain, tls.get()) : plain;
      // Closing the TLS socket would wait for a peer that may have stopped reading.
      return new Line(used.getInputStream(), used.getOutputStream(), () -> HUNG_UP, plain);
    } catch (IOException e) {
      plain.close();
      throw e;
    }
  }

  /** A name such as localhost has several addresses, and the engine may listen on one of them. */
  private Socket connect() throws IOException {
    InetAddress[] addresses = InetAddress.getAllByName(host);
    for (int i = 0; ; i++) {
      var socket = new Socket();
      try {
        socket.connect(new InetSocketAddress(addresses[i], port), PATIENCE_MILLIS);
        return socket;
      } catch (IOException e) {
        socket.close();
        if (i == addresses.length - 1) {
          throw e;
        }
      }
    }
  }

  private Socket secure(Socket plain, Tls.Keys keys) throws IOException {
    var socket = (SSLSocket) keys.newSockets().createSocket(plain, host, port, true);
    SSLParameters parameters = socket.getSSLParameters();
    parameters.setEndpointIdentificationAlgorithm("HTTPS");
    socket.setSSLParameters(parameters);
    socket.setSoTimeout(PATIENCE_MILLIS);
    try {
      socket.startHandshake();
    } catch (SSLException e) {
      throw new IOException(
          e.getCause() instanceof CertificateException
              ? "its certificate is not trusted: " + ExceptionUtils.getRootCause(e).getMessage()
              : "the TLS handshake failed: " + Problem.describe(e),
          e);
    }
    socket.setSoTimeout(0);
    return socket;
  }
}
